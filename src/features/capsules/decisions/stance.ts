import type { Capsule } from '../../../protocol/capsule.ts';
import { same, sharedCount, termsOf, within } from '../../../text/terms.ts';
import { nameAt, optionsIn } from '../extract/options.ts';

type Terms = ReadonlySet<string>;

/** A choice, reduced to what is needed to compare it with another. */
export interface Stance {
  id: string;
  tsMs: number;
  /** Orders turns with one time. */
  seq: number;
  chosen: Terms;
  rejected: Terms[];
  /** What it was chosen for, as in "for the job queue". Empty when that was not said. */
  matter: Terms;
  /** The other words of the request and the decision, and the files changed. */
  context: Terms;
  /** Whether the option is a name, such as Redis, and not a description. */
  isNamed: boolean;
  /** Where its matter is kept, in what form or at what value: each has room for one answer. */
  slot: string | undefined;
  /** The words of the "which…?" that it answers. Empty for any other request. */
  question: Terms;
  /** Whether its words say that it changes something. */
  reverses: boolean;
  previousId: string | undefined;
  /** The teammate whose choice it is. */
  member: string | undefined;
}

const PURPOSE =
  /\b(?:for|as) (?!now\b|example\b|it\b)|\b(?:store|keep|put|save|set|switch|migrate|move|change)(?:e?d|s|ing)? (?!to\b|from\b|over\b|back\b|using\b)/gi;
const REVERSAL =
  /\b(?:instead|after all|actually|switch\w*|migrat\w+|changed? (?:of plans?|my mind)|scratch that|no longer|from now on)\b/i;
/** Words that fit any matter: "the session store" and "sessions" are one. */
const GENERIC = termsOf('store storage layer backend library lib engine framework tool database db system app data');

const SLOT = /\b(?:(?:store|keep|save|host) [^,;]{1,40}? (in|on|as)|set [^,;]{1,40}? (to)) /i;
const WHICH = /^(?:which|what)\b[^.?]*\?$/i;
const ASKING = termsOf('option approach way best recommend suggest prefer think next first');
/** One word ("Which queue?") may be asked of several parts of a project. */
const QUESTION_TERMS = 2;

function without(terms: Iterable<string>, ...unwanted: Terms[]): Set<string> {
  return new Set([...terms].filter((term) => !unwanted.some((set) => set.has(term))));
}

/** What a sentence says that something is for. */
export function matterIn(text: string, options: Terms[]): Terms {
  for (const match of text.matchAll(PURPOSE)) {
    const matter = without(termsOf(nameAt(text.slice(match.index + match[0].length)) ?? ''), GENERIC);
    if (matter.size > 0 && !options.some((option) => same(option, matter))) return matter;
  }
  return new Set();
}

/** An option's words, less those that any option may have. */
export function optionTerms(name: string): Terms {
  const terms = termsOf(name);
  const telling = without(terms, GENERIC);
  return telling.size > 0 ? telling : terms;
}

export function stanceOf(capsule: Capsule): Stance {
  const { id, tsMs, intent, decision, touchedPaths, previousDecisionId } = capsule;
  const name = optionsIn(decision).chosen ?? '';
  const chosen = optionTerms(name);
  const rejected = capsule.rejected.map(optionTerms);
  const options = [chosen, ...rejected];
  const stated = matterIn(decision, options);
  return {
    id,
    tsMs,
    seq: capsule.journalSeq ?? 0,
    chosen,
    rejected,
    matter: stated.size > 0 ? stated : matterIn(intent, options),
    context: without([...termsOf(`${intent} ${decision}`), ...touchedPaths], GENERIC, ...options),
    isNamed: /^[A-Z`]|^\S+$/.test(name),
    slot: SLOT.exec(decision)?.slice(1).join('').toLowerCase().replace('on', 'in'),
    question: without(WHICH.test(intent) ? termsOf(intent) : [], GENERIC, ASKING),
    reverses: REVERSAL.test(decision) || REVERSAL.test(intent),
    previousId: previousDecisionId,
    member: capsule.origin?.member,
  };
}

/** Whether two sets of words name one thing, one perhaps more fully. */
export function alike(one: Terms, other: Terms): boolean {
  return within(one, other) || within(other, one);
}

function turnsDown(stance: Stance, option: Terms): boolean {
  return stance.rejected.some((rejected) => alike(rejected, option));
}

/** For two choices of which one takes what the other turned down. */
function onOneMatter(later: Stance, earlier: Stance, dropsIt: boolean): boolean {
  if (later.matter.size > 0 && earlier.matter.size > 0) return alike(later.matter, earlier.matter);
  if (sharedCount(later.context, earlier.context) > 0) return true;
  // "Use Postgres for analytics" does not undo "SQLite rather than Postgres"; "drop SQLite" does.
  if (dropsIt) return earlier.isNamed;
  return later.isNamed && later.matter.size === 0 && (later.reverses || later.context.size === 0);
}

/** Whether a later choice replaces an earlier one. In doubt both stand: hiding a decision that holds is worse. */
export function supersedes(later: Stance, earlier: Stance): boolean {
  // A teammate changes only their own mind.
  if (later.member !== undefined && later.member !== earlier.member) return false;
  const dropsIt = turnsDown(later, earlier.chosen);
  if (!dropsIt && alike(later.chosen, earlier.chosen)) return false;
  if (dropsIt || turnsDown(earlier, later.chosen)) return onOneMatter(later, earlier, dropsIt);
  if (later.chosen.size === 0 || earlier.chosen.size === 0) return false;

  const bothNamed = later.isNamed && earlier.isNamed;
  const sameMatter = same(later.matter, earlier.matter);
  const isAskedAgain = later.question.size >= QUESTION_TERMS && same(later.question, earlier.question);
  if (isAskedAgain && (sameMatter || (bothNamed && later.matter.size + earlier.matter.size === 0))) return true;
  // "Actually, use Postgres instead", straight after the choice that it corrects.
  if (later.matter.size === 0) {
    return bothNamed && later.reverses && later.rejected.length === 0 && later.previousId === earlier.id;
  }
  return sameMatter && (bothNamed || later.reverses || (later.slot !== undefined && later.slot === earlier.slot));
}
