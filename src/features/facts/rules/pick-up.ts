import { rememberingLast } from '../../../base/remember-last.ts';
import { clip, oneLine } from '../../../base/text.ts';
import { unseal } from '../../../text/quotations.ts';
import { usersVoice } from '../../../text/speaker.ts';
import { anyOf, GUESS, QUESTION, withoutOpener } from '../../capsules/extract/cues.ts';
import { sentencesOf, wordCount } from '../../capsules/extract/sentences.ts';
import { constraintsOf, toolChosenIn } from '../../guard/rules/constraints.ts';
import { TOOL } from '../../guard/rules/tools.ts';
import { RULE_LIMIT } from '../api.ts';

/** A longer prompt is a specification or a pasted command, whose "always" and "never" are about that one task. */
const LONGEST_PROMPT = 2000;
/** The user's words stand at the two ends of a long paste. */
const READ_LIMIT = 24_000;
const FEWEST_WORDS = 3;

/** Verbs for how one works on a project. "Always show the footer" is about the product, and is no rule. */
const WORKS =
  /^(?:use|run|commit|push|force[- ]?push|merge|rebase|amend|squash|edit|modify|touch|change|hard-?code|mock|install|import|ask|prefer|lint|format|test|write|skip|bypass|deploy|sign|pin|mention|work|(?:add|update|include|create|open|make) (?:\S+ ){0,2}(?:tests?|comments?|docs|docstrings?|changelog|branch|PRs?|pull requests?|types?|dependenc\w+|co-author\S*|emojis?|commits?)|(?:delete|drop) (?:\S+ ){0,2}(?:files?|branches|tests|migrations|database)|(?:log|store|put) (?:secrets|passwords|tokens|credentials))\b/i;
const HERE = '(?:here|in (?:this|our) (?:repo|repository|project|codebase|code base|team))\\b';
const HENCEFORTH = '(?:from now on|going forward|from here on|in (?:the )?future|henceforth)';

/** The words before such a verb, and for some the words after it, that make it a standing order. */
const AROUND_WORK: [before: RegExp, after?: RegExp][] = [
  [/^(?:(?:you|we) (?:should |must )?)?(?:always|never(?: ever)?|(?:don't|do not) ever) /i],
  [/^you must(?: not|n't) /i, / (?:by hand|manually|directly)\W*$/i],
  [/^(?:make sure|be sure|remember) (?:to|you|that you) (?:always|never) /i],
  [new RegExp(`^${HENCEFORTH},? `, 'i')],
  [/^(?:just |don't |do not |let's |we(?:'ll| will)? )?/i, new RegExp(` ${HENCEFORTH}\\W*$`, 'i')],
  [/^(?:in|for) (?:this|our) (?:repo|repository|project|codebase),? (?:we )?(?:only |don't |always |never )?/i],
  [
    /^(?:don't|do not) /i,
    / (?:ever(?: again)?\W*$|in (?:this|our) (?:repo|repository|project|codebase)(?:\W*$|[,;] use ))/i,
  ],
  [/^/, / (?:before|after) (?:every|each) (?:commit|push|change|PR)\b/i],
];

const STANDING = anyOf(
  /^no [^,;]{1,40}(?:, ever| allowed in (?:this|our) (?:repo|repository|project|codebase))\W*$/,
  /^our (?:rule|convention|policy|standard) is (?:to|that) /,
  /^all (?:commits|commit messages|PRs|pull requests) must /,
  /^(?:from now on|going forward|from here on|henceforth),? (?!(?:the|it|this|there|I)\b)/,
  new RegExp(`^${HENCEFORTH},? (?:please|always|never|don't|do not|make sure)`),
  new RegExp(`^we (?:only |don't |do not |never )?use [^,;]{1,40} ${HERE}`),
  /^we should (?:always )?(?:be using|use|prefer) .* (?:wherever|whenever|everywhere) (?:we can|possible)/,
  /^(?:don't|do not) (?:commit|push) (?:(?:directly|straight) (?:to|on)|(?:to|on) (?:main|master)\W*$)/,
  /^(?:only )?use (?!the |an? )[^,;]{1,40} in (?:this|our) (?:repo|repository|project|codebase)\W*$/,
);
/** A project names its tools without any "always". */
const NAMES_TOOL = anyOf(
  new RegExp(`^(?:only use \`?${TOOL.source}\`?|use \`?${TOOL.source}\`? only)(?: here)?\\W*$`),
  new RegExp(`^(?:don't|do not|stop) us(?:e|ing) \`?${TOOL.source}\`?(?: here)?[,;] use `),
  /^(?:we|this (?:repo|repository|project|codebase)) (?:only |now )?(?:uses?|(?:are|is) using|(?:have |has )?(?:switched|moved|migrated))\b/,
  /^we(?:'re|'ve| are)? (?:using|switch|mov|migrat)\w+ |^(?:let's|we'll) (?:switch|move|migrate|go back)\b/,
  new RegExp(
    `^(?:let's )?use \`?${TOOL.source}\`?(?: here)?,? (?:and )?(?:not|never|instead of|rather than) \`?${TOOL.source}`,
  ),
);
const LABEL =
  /(?:^|: )(?:(?:new|project|house|team|standing|general|code|coding) )?(?:rule|standard|convention|policy|(?<=standing )(?:orders?|item|instruction)): (?=\S+ \S+ \S)|^as a (?:general )?rule,? /i;
const PREAMBLE =
  /^(?:(?:remember|note|fyi|important|reminder|by the way|one more thing|for the record|I changed my mind|I told you)(?: that|[:,.]| -)? )+/i;
/** Every form above has one of these words. Most sentences have none, and are spared the rest. */
const ANY_CUE =
  /\b(?:always|n?ever|us(?:e|ing)|from (?:now|here)|forward|future|henceforth|rule|standard|convention|policy|standing|switch|mov|migrat|back|each|don't|do not|must|(?:this|our) (?:repo|project|code)|prefer)/i;
const PASSING =
  /\b(?:for now|this time|today|right now|for the moment|(?:in|for|on) this (?:task|PR|change|case|session|one|test|function|branch|file))\b/i;
/** A rule is read far from its conversation, where these point at nothing. */
const POINTS_BACK =
  /^\S+(?: \S+){0,2} (?:it|that|this|them|these|those)(?: one)?(?:\W*$| (?:for|to|in|as|when|if|instead)\b)/i;
const CLAUSE_BREAK =
  /(?:[,;:]| [-—–])? (?:and |but |so )?(?:please )?(?=(?:always|never|from now on|don't ever|we (?:always|never|use))\b)(?<=[,;:—–-] |and |but |so |please )/i;

function ordersWork(clause: string): boolean {
  return AROUND_WORK.some(([before, after]) => {
    const rest = before.test(clause) ? clause.replace(before, '') : '';
    return WORKS.test(rest) && (after?.test(rest) ?? true);
  });
}

function isRule(clause: string): boolean {
  if (wordCount(clause) < FEWEST_WORDS || PASSING.test(clause) || POINTS_BACK.test(clause)) return false;
  return ordersWork(clause) || STANDING.test(clause) || (NAMES_TOOL.test(clause) && toolChosenIn(clause) !== undefined);
}

function rulesInSentence(sentence: string): string[] {
  const label = LABEL.exec(sentence);
  if (label) return [sentence.slice(label.index + label[0].length)];
  const whole = withoutOpener(withoutOpener(sentence).replace(PREAMBLE, ''));
  const clauses = whole.split(CLAUSE_BREAK);
  const [first = ''] = clauses;
  // "From now on, always…" is one rule, and in "it should retry and never skip…" the subject is not the agent.
  if (isRule(whole) && !clauses.every(isRule)) return [whole];
  return clauses.filter((clause) => isRule(clause) && (isRule(first) || constraintsOf(clause).length > 0));
}

/** What the user said in a prompt, by sentence, with quotations sealed. Empty for one too long to be conversation. */
export const saidIn = rememberingLast((prompt): string[] => {
  const own = usersVoice(clip(prompt, READ_LIMIT));
  return own.length > LONGEST_PROMPT ? [] : sentencesOf(own).map(({ text }) => text);
});

export function isFirm(sentence: string): boolean {
  return !QUESTION.test(withoutOpener(sentence)) && !GUESS.test(sentence);
}

/** The standing rules among a prompt's sentences, in the user's words. It would rather miss one than invent one. */
export function rulesIn(said: string[]): string[] {
  return said
    .filter((sentence) => ANY_CUE.test(sentence) && isFirm(sentence) && !sentence.endsWith(':'))
    .flatMap(rulesInSentence)
    .map((rule) => oneLine(unseal(rule)))
    .filter((rule) => rule.length <= RULE_LIMIT);
}
