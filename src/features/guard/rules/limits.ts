import { remember } from '../../../base/recent.ts';
import type { JournalEvent } from '../../../protocol/journal.ts';
import { topicWords } from '../../../text/words.ts';
import { type Constraint, changedPathsIn, constraintsOf } from './constraints.ts';

/** A sentence of this session's user that forbids something which a call can show. */
export interface Limit {
  text: string;
  tsMs: number;
  constraints: Constraint[];
}

const MOST_LIMITS = 20;
/** A prompt with no more words of topic than this is a "yes" to whatever the agent asked. */
const APPROVAL_WORDS = 2;

const DO_NOT = String.raw`(?:^|[,;:(-] ?|\b(?:but|and|please|just|so) )(?:do not|don'?t|never) `;
/** What may follow a forbidden action without narrowing it. */
const WHOLLY = String.raw`(?: (?:it|this|them|anything|(?:the|these|any|your) changes|yet|for now|please))*(?: ?[.,;!)]| (?:until|unless|before|without|or|and|just)\b|$)`;
const ACTIONS = 'commit|push|stash|rebase|amend|(?:open|create) (?:a |the )?(?:PR|pull request)';
const NO_ACTION = new RegExp(`${DO_NOT}(${ACTIONS})(?: or (${ACTIONS}))?${WHOLLY}`, 'i');
const NO_COMMIT_OF = new RegExp(String.raw`${DO_NOT}commit (?:the )?[@\x60]?([\w./-]+\.\w+)`, 'i');
const NO_EDITS = new RegExp(
  `${DO_NOT}(?:(?:change|edit|modify|fix|touch|implement|write) (?:anything|(?:any |the )?(?:repository |source )?(?:files?|code))|make (?:any )?(?:code )?(?:changes|edits))${WHOLLY}`,
  'i',
);
const NO_CHECK = new RegExp(`${DO_NOT}run (?:the |any )?(test|build|lint)(?:s|er)?${WHOLLY}`, 'i');
const ONLY =
  /\bonly (?:edit|modify|change|touch)\b|\b(?:edit|modify|change|touch) only\b|\b(?:outside(?: of)?|except|other than) /i;

function commandFor(action: string): string[] {
  if (action.includes(' ')) return ['gh', 'pr', 'create'];
  return action === 'amend' ? ['git', 'commit', '--amend'] : ['git', action];
}

/** What a sentence forbids for the work in hand: all that a standing rule can, and what only holds for a while. */
export function limitsIn(sentence: string): Constraint[] {
  const text = sentence.replaceAll('’', "'").replace(/(?<=\s)@(?=\w)/g, '');
  if (text.endsWith('?')) return [];
  const actions = (NO_ACTION.exec(text)?.slice(1) ?? []).filter(Boolean);
  if (actions.length > 0)
    return actions.map((action) => ({ kind: 'command', words: commandFor(action.toLowerCase()) }));
  const [unwanted, check] = [NO_COMMIT_OF, NO_CHECK].map((pattern) => pattern.exec(text)?.[1]);
  if (unwanted) return [{ kind: 'command', words: ['git', 'add', unwanted] }];
  if (check) return [{ kind: 'check', check: check.toLowerCase() }];
  if (NO_EDITS.test(text)) return [{ kind: 'only', patterns: [] }];
  const patterns = ONLY.test(text) ? changedPathsIn(text) : [];
  if (patterns.length > 0) return [{ kind: 'only', patterns }];
  return new RegExp(`${DO_NOT}|^use `, 'i').test(text) ? constraintsOf(text) : [];
}

/** The words by which a later prompt speaks of a constraint's subject, and so may lift it. */
function subjectOf(constraint: Constraint): string[] {
  switch (constraint.kind) {
    case 'command':
      return constraint.words.length > 2 && constraint.words[1] === 'add'
        ? constraint.words.slice(2)
        : [...constraint.words.slice(1), 'pr', 'ship', 'merge', 'release'];
    case 'path':
      return [constraint.pattern];
    case 'tool':
      return [constraint.name];
    case 'code':
      return [constraint.text];
    case 'check':
      return [constraint.check];
    case 'only':
      return [];
    default:
      return [constraint.action];
  }
}

function mentions(text: string, constraint: Constraint): boolean {
  const words = text.toLowerCase().split(/[^\p{L}\d]+/u);
  const subjects = subjectOf(constraint).flatMap(
    (subject) => /[\p{L}\d]+(?=[^/]*\/?\**$)/u.exec(subject.toLowerCase())?.[0] ?? [],
  );
  return subjects.some((subject) =>
    words.some((word) => (subject.length > 2 ? word.startsWith(subject) : word === subject)),
  );
}

/** The limits that the user has set in a session and that nothing since may have lifted. In doubt, a limit is lifted. */
export class Limits {
  standing: Limit[] = [];

  observe(event: JournalEvent): void {
    // An answer to the agent's question, or an approved plan, may allow anything.
    if (event.type === 'tool' && event.call.evidence?.some(({ kind }) => kind === 'answer' || kind === 'plan'))
      this.standing = [];
    if (event.type !== 'prompt' || event.agentId !== undefined) return;
    const { limits = [], tsMs } = event;
    const rest = limits.reduce((text, limit) => text.replace(limit, ''), event.text);
    const approves = topicWords(rest).size <= APPROVAL_WORDS || rest.startsWith('/');
    // Which files may be edited is said of one request.
    const stands = (constraint: Constraint): boolean =>
      !approves && constraint.kind !== 'only' && !mentions(rest, constraint);
    this.standing = this.standing.filter(({ constraints }) => constraints.every(stands));
    for (const text of limits) remember(this.standing, { text, tsMs, constraints: limitsIn(text) }, MOST_LIMITS);
  }
}
