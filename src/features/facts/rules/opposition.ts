import { same, sharedCount, termsOf, within } from '../../../text/terms.ts';
import { anyOf, QUESTION, withoutOpener } from '../../capsules/extract/cues.ts';
import { optionsIn } from '../../capsules/extract/options.ts';
import { pathFits } from '../../guard/rules/breach.ts';
import {
  branchesIn,
  type Constraint,
  changedPathsIn,
  constraintsOf,
  gitActionsIn,
  toolChosenIn,
} from '../../guard/rules/constraints.ts';
import { toolName } from '../../guard/rules/tools.ts';

const NEGATIVE = /\b(?:never|don't|do not|not|avoid|no|stop|without)\b/i;
const PERMITS = anyOf(
  /\b(?:it's|it is|that's) (?:now )?(?:fine|ok|okay|allowed) (?:now )?to\b|\b(?:is|are) (?:now )?(?:fine|ok|okay|allowed)\b/,
  /\b(?:you|we) (?:can|may) (?:now )?.*\b(?:now|again|from now on|going forward)\b|\b(?:you|we) (?:can|may) now\b/,
);
const WAIVES = anyOf(
  /\b(?:no longer|(?:don't|do not|no) (?:need|have) to\b.*\b(?:any ?more|from now on)|(?:don't|do not) use .* any ?more)/,
  /\b(?:forget|ignore|drop|remove|scrap) (?:the|that|my) (?:[\w-]+ ){0,3}rule\b|\bforget what I said\b/,
);
const ONCE = /\b(?:this (?:time|once)|just once|for now|today|as an exception|exceptionally)\b/i;
const RULE_WORDS = termsOf('rule forget ignore drop remove scrap said fine allowed can may run directly ever future');

function subjectOf(text: string): Set<string> {
  return new Set([...termsOf(text)].filter((term) => !RULE_WORDS.has(term)));
}

/** Whether a sentence speaks for the very thing that a constraint forbids. */
function callsFor(sentence: string, constraint: Constraint): boolean {
  switch (constraint.kind) {
    case 'tool': {
      const words = sentence.split(/[\s,`]+/).map((word) => toolName(word.replace(/[.?!]$/, '')));
      const [before = '', after = ''] = [
        words[words.indexOf(constraint.name) - 1],
        words[words.indexOf(constraint.name) + 1],
      ];
      const isUsed =
        /^(?:use|using|with|via|run|install|add)$/.test(before) || /^(?:install|add|i|run|test|is)$/.test(after);
      return words.includes(constraint.name) && isUsed;
    }
    case 'branch':
      return gitActionsIn(sentence).includes(constraint.action) && branchesIn(sentence).includes(constraint.branch);
    case 'command':
      return within(termsOf(constraint.words.filter((word) => word !== 'git').join(' ')), termsOf(sentence));
    case 'path':
      return changedPathsIn(sentence).some((path) => pathFits(path, constraint.pattern));
    case 'code':
      return sentence.includes(constraint.text) && /\b(?:use|add|is)\b/i.test(sentence);
    default:
      return false;
  }
}

const REQUEST =
  /^(?:(?:can|could|would) you |let's |just |now |then |go ahead and |please )*(?:use|run|install|add|commit|push|force|amend|rebase|edit|modify|change|do|set up|npm|yarn|pnpm|pip|git)\b/i;

/** What follows these is spoken of, not asked for: "add a hook that blocks commits to main". */
const MENTION =
  /\b(?:which|why|whether|because|since|instead of|rather than|against|about|PR|pull request|that \w+s|(?:replac|prevent|block|ban|bann|forbid|reject|detect|remov)(?:e|es|s|ing)?)\b/i;

/** Whether a sentence tells the agent to do what a rule forbids. Reports and questions about it do not. */
export function asksAgainst(sentence: string, rule: string): boolean {
  if (NEGATIVE.test(sentence)) return false;
  const clauses = sentence.split(/,? and (?!push to )(?:then )?|, then /).map(withoutOpener);
  if (QUESTION.test(sentence) && !REQUEST.test(clauses[0] ?? '')) return false;
  const orders = clauses.filter((clause) => REQUEST.test(clause)).map((clause) => clause.split(MENTION, 1).join(''));
  return constraintsOf(rule).some((constraint) => orders.some((order) => callsFor(order, constraint)));
}

/** Whether a sentence sets a rule aside knowingly, for one occasion. */
export function excepts(sentence: string, rule: string): boolean {
  return ONCE.test(sentence) && constraintsOf(rule).some((constraint) => callsFor(sentence, constraint));
}

/** Whether a sentence takes a rule back for good. */
export function withdraws(sentence: string, rule: string): boolean {
  if (ONCE.test(sentence)) return false;
  if (PERMITS.test(sentence) && !NEGATIVE.test(sentence)) {
    const constraints = constraintsOf(rule);
    if (constraints.length > 0) return constraints.some((constraint) => callsFor(sentence, constraint));
    return NEGATIVE.test(rule) && within(subjectOf(rule), subjectOf(sentence));
  }
  if (!WAIVES.test(sentence)) return false;
  const [said, ruled] = [subjectOf(sentence), subjectOf(rule)];
  if (/\b(?:rule|what I said)\b/i.test(sentence)) return sharedCount(said, ruled) * 2 >= Math.max(said.size, 1);
  const tool = toolChosenIn(rule);
  if (tool) return optionsIn(sentence).rejected.map(toolName).includes(tool);
  return !NEGATIVE.test(rule) && ruled.size > 0 && sharedCount(ruled, said) * 3 >= ruled.size * 2;
}

/** What stands before the order in a rule. */
const STANDING_OPENER =
  /^(?:(?:from now on|going forward|henceforth|always|only|we|you|should|must|can|may|make sure to),? )+/i;
/** What follows these says when a rule applies: "open a PR before you push" does not ask for a push. */
const CIRCUMSTANCE = /\b(?:before|after|when(?:ever)?|if|until|unless|once|prior to)\b/i;

function opposes(one: string, other: string): boolean {
  const { chosen = '' } = optionsIn(one);
  const tool = toolChosenIn(one);
  const order = one.replace(STANDING_OPENER, '').split(CIRCUMSTANCE, 1).join('').split(MENTION, 1).join('');
  const isOrder = !NEGATIVE.test(one) && (REQUEST.test(order) || PERMITS.test(order));
  const forbidsIt = (constraint: Constraint): boolean =>
    constraint.kind === 'tool' ? constraint.name === tool : isOrder && callsFor(order, constraint);
  return (
    constraintsOf(other).some(forbidsIt) ||
    optionsIn(other).rejected.some((name) => within(termsOf(name), termsOf(chosen)))
  );
}

/** Whether two rules cannot both be followed. */
export function contradict(one: string, other: string): boolean {
  const [some, others] = [subjectOf(one), subjectOf(other)];
  const reversed = NEGATIVE.test(one) !== NEGATIVE.test(other) && same(some, others);
  const sameOptions = optionsIn(one).chosen !== undefined && optionsIn(one).chosen === optionsIn(other).chosen;
  return (reversed && !sameOptions) || opposes(one, other) || opposes(other, one);
}
