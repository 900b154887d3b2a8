import { truncate } from '../../base/text.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { CapsuleEntry, CapsuleLog } from '../../store/capsule-log.ts';
import type { Brief, BriefItem, Rule } from '../capsules/api.ts';
import { capsulesOf, inSession, isOwnTurn, oldestFirst } from '../capsules/entries.ts';
import { inOrder, latestEntries } from '../capsules/event-time.ts';
import { decisionText, itemOf, lastWork, openSteps, stillFailing } from '../capsules/progress.ts';
import type { FixRecord } from '../guard/api.ts';
import { briefText } from './brief-text.ts';

/** Steps and failures from further back have mostly been dealt with, whether or not a turn says so. */
const RECENT = 12;
const MOST = { decisions: 8, steps: 5, traps: 3 };
/** One failed attempt is ordinary work. */
const TRAP_ATTEMPTS = 2;
/** Leaves most of a line for the remedy. */
const ERROR_LIMIT = 80;

/** What a brief is made from. */
export interface Material {
  rules: Rule[];
  /** The latest turns, notes and commits, oldest first. */
  recent: Capsule[];
  /** Choices and notes that stand, newest first. */
  settled: Capsule[];
  /** Turns in which fixes kept failing, newest first. */
  troubled: Capsule[];
  fixes: FixRecord[];
}

type Row = Pick<CapsuleEntry, 'source' | 'decidedBy' | 'supersededBy' | 'failureMode'>;

function isSettled({ source, decidedBy, supersededBy }: Row): boolean {
  return (decidedBy !== undefined || source === 'note') && !supersededBy;
}

function isTroubled({ source, failureMode }: Row): boolean {
  return source === 'turn' && failureMode === 'retry_spiral';
}

/** A few dozen capsules, found through the catalog. A session that goes on gets its own turns, not a neighbour's. */
export function gather(log: CapsuleLog, session?: SessionRef): Pick<Material, 'recent' | 'settled' | 'troubled'> {
  const newest = (limit: number, matches: (entry: CapsuleEntry) => boolean): Capsule[] =>
    capsulesOf(log, latestEntries(log, limit, matches));
  const own = session ? newest(RECENT, (entry) => isOwnTurn(entry) && inSession(entry, session)) : [];
  const turns = own.length > 0 ? own : newest(RECENT, isOwnTurn);
  // A busy team must not crowd out the user's own records.
  const ofBoth = (limit: number, matches: (entry: CapsuleEntry) => boolean): Capsule[] =>
    [undefined, true].flatMap((foreign) => newest(limit, (entry) => entry.foreign === foreign && matches(entry)));
  const others = ofBoth(RECENT, ({ source }) => source === 'note' || source === 'git');
  return {
    recent: inOrder(log, [...turns, ...others].reverse()),
    settled: ofBoth(MOST.decisions * 4, isSettled),
    troubled: newest(MOST.traps, isTroubled),
  };
}

/** The same, from capsules already chosen, newest first. */
export function sift(capsules: Capsule[]): Pick<Material, 'recent' | 'settled' | 'troubled'> {
  const work = capsules.filter(({ source, origin }) => source !== 'checkpoint' && source !== 'doc' && !origin);
  return {
    recent: work.slice(0, RECENT).reverse(),
    settled: capsules.filter(isSettled),
    troubled: capsules.filter(isTroubled),
  };
}

function whereItStopped(turns: Capsule[]): BriefItem[] {
  const last = lastWork(turns.filter((turn) => inSession(turn, turns.at(-1) ?? turn)));
  if (!last) return [];
  const outcome = last.interrupted ? 'It was interrupted.' : last.decision && `Outcome: ${last.decision}`;
  const place = [last.agentKind, last.branch && `on ${last.branch}`].filter(Boolean).join(' ');
  return [itemOf(last, `Asked of ${place}: ${last.intent}`), ...(outcome ? [itemOf(last, outcome)] : [])];
}

function ownFirst(one: { origin?: unknown }, other: { origin?: unknown }): number {
  return Number(Boolean(one.origin)) - Number(Boolean(other.origin));
}

/** What the user decided, or gave a reason for, matters more than an agent's passing choice. */
function keyDecisions(settled: Capsule[], rules: Rule[]): BriefItem[] {
  const weight = ({ decidedBy, source, rationale }: Capsule): number =>
    Number(decidedBy === 'user' || source === 'note' || rationale !== '');
  const seen = new Set(rules.map(({ text }) => text.toLowerCase().replace(/\.$/, '')));
  const isNew = ({ decision }: Capsule): boolean => {
    const text = decision.toLowerCase().replace(/\.$/, '');
    return text !== '' && seen.size < seen.add(text).size;
  };
  return settled
    .toSorted(ownFirst)
    .filter(isNew)
    .sort((one, other) => ownFirst(one, other) || weight(other) - weight(one))
    .slice(0, MOST.decisions)
    .map((capsule) => itemOf(capsule, decisionText(capsule)));
}

/** Errors that took several attempts, or came up in more than one session. */
function traps({ troubled, fixes }: Material): BriefItem[] {
  const byError = new Map<string, FixRecord>();
  const sessions = new Map<string, string>();
  for (const record of fixes.toSorted(oldestFirst)) {
    const { error, failed, fix, agentSessionId } = record;
    const recurs = (sessions.get(error.signature) ?? agentSessionId) !== agentSessionId;
    sessions.set(error.signature, agentSessionId);
    const known = byError.get(error.signature);
    if (record.origin && known?.fix && !known.origin) continue;
    if (failed.length >= TRAP_ATTEMPTS || (fix && (recurs || byError.has(error.signature))))
      byError.set(error.signature, record);
  }
  const costly = [...byError.values()].sort(oldestFirst).reverse();
  const errors = costly.map((record) => {
    const tried = record.failed.map(({ summary }) => summary).join('; ');
    const remedy = record.fix ? `Fixed by ${record.fix.summary}` : `Not fixed by ${tried}`;
    return itemOf(record, `${truncate(record.error.message, ERROR_LIMIT)} — ${remedy}`);
  });
  const turns = troubled
    .filter((turn) => !costly.some((record) => inSession(record, turn)))
    .map((turn) => itemOf(turn, `Fixes kept failing on: ${turn.intent} ${turn.failureSignals[0] ?? ''}`.trim()));
  return [...errors, ...turns].slice(0, MOST.traps);
}

export function briefOf(material: Material): Brief {
  const { rules, recent, settled } = material;
  const turns = recent.filter(({ source }) => source === 'turn');
  const ranked = rules
    .toReversed()
    .sort((one, other) => Number(other.confirmed) - Number(one.confirmed) || ownFirst(one, other));
  const sections = {
    rules: ranked.map((rule) => itemOf(rule, rule.text)),
    lastSession: whereItStopped(turns),
    failingChecks: stillFailing(turns),
    nextSteps: openSteps(recent)
      .sort((one, other) => Number(Boolean(one.author)) - Number(Boolean(other.author)))
      .slice(0, MOST.steps),
    decisions: keyDecisions(settled, rules),
    traps: traps(material),
  };
  return { text: briefText(sections), ...sections };
}
