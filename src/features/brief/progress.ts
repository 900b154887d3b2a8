import { isAbsolute } from 'node:path';
import { git } from '../../base/git.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { CapsuleEntry, CapsuleLog } from '../../store/capsule-log.ts';
import { readHead } from '../../store/checkout.ts';
import { capsulesOf, inSession, isOwnTurn } from '../capsules/entries.ts';
import { inOrder, latestEntries } from '../capsules/event-time.ts';
import { itemOf, lastWork, openSteps, stillFailing } from '../capsules/progress.ts';
import type { BriefItem, BriefPart } from './api.ts';
import type { Candidate } from './brief.ts';

/** Steps and failures from further back have mostly been dealt with, whether or not a turn says so. */
const RECENT = 12;
const MOST_STEPS = 3;
const MOST_PATHS = 50;

/** The latest turns, notes and commits, oldest first. A session that goes on gets its own turns, not a neighbour's. */
export function recentCapsules(log: CapsuleLog, session?: SessionRef): Capsule[] {
  const newest = (matches: (entry: CapsuleEntry) => boolean): Capsule[] =>
    capsulesOf(log, latestEntries(log, RECENT, matches));
  const own = session ? newest((entry) => isOwnTurn(entry) && inSession(entry, session)) : [];
  // A busy team must not crowd out the user's own records.
  const others = [undefined, true].flatMap((foreign) =>
    newest((entry) => entry.foreign === foreign && (entry.source === 'note' || entry.source === 'git')),
  );
  return inOrder(log, [...(own.length > 0 ? own : newest(isOwnTurn)), ...others].reverse());
}

/** Whether git shows that a session's work is over: the checkout has moved on, and none of its changes is pending. */
async function hasLanded(root: string, turns: Capsule[]): Promise<boolean> {
  const last = turns.at(-1);
  const { headSha } = readHead(root);
  if (!last || !headSha) return false;
  const paths = [...new Set(turns.flatMap(({ touchedPaths }) => touchedPaths))].filter((path) => !isAbsolute(path));
  const isAtItsEnd = last.headSha === headSha;
  if (isAtItsEnd && !last.commitSha) return false;
  const [committed, pending] = await Promise.all([
    git(root, 'log', '-1', '--no-show-signature', '--format=%ct'),
    paths.length > 0
      ? git(root, '--literal-pathspecs', 'status', '--porcelain', '--', ...paths.slice(-MOST_PATHS))
      : '',
  ]);
  return pending === '' && (last.headSha !== undefined || (Number(committed) + 1) * 1000 >= last.tsMs);
}

function whereItStopped(turns: Capsule[]): BriefItem[] {
  const last = lastWork(turns);
  if (!last) return [];
  const outcome = last.interrupted ? 'It has not finished that.' : last.decision && `Outcome: ${last.decision}`;
  const place = [last.agentKind, last.branch && `on ${last.branch}`].filter(Boolean).join(' ');
  return [itemOf(last, `Asked of ${place}: ${last.intent}`), ...(outcome ? [itemOf(last, outcome)] : [])];
}

/** Where work stopped, what fails and what is left, unless that work has landed. `recent` is oldest first. */
export async function progressOf(recent: Capsule[], root: string): Promise<Candidate[]> {
  const turns = recent.filter(({ source }) => source === 'turn');
  const latest = turns.filter((turn) => inSession(turn, turns.at(-1) ?? turn));
  const isOver = await hasLanded(root, latest);
  // A commit since then may have dealt with what an earlier session left.
  const sinceMs = isOver
    ? Number.POSITIVE_INFINITY
    : Math.min(latest[0]?.tsMs ?? 0, recent.findLast(({ source }) => source === 'git')?.tsMs ?? 0);
  const notes = new Set(recent.flatMap(({ id, source }) => (source === 'note' ? id : [])));
  const isOpen = ({ id, tsMs }: BriefItem): boolean => tsMs >= sinceMs || notes.has(id);
  const parts: Partial<Record<BriefPart, BriefItem[]>> = {
    lastSession: isOver ? [] : whereItStopped(latest),
    failingChecks: stillFailing(turns).filter(isOpen),
    nextSteps: openSteps(recent)
      .filter(isOpen)
      .sort((one, other) => Number(Boolean(one.author)) - Number(Boolean(other.author)))
      .slice(0, MOST_STEPS),
  };
  return Object.entries(parts).flatMap(([part, items]) => items.map((item) => ({ part: part as BriefPart, item })));
}
