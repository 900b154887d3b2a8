import type { Capsule } from '../../protocol/capsule.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { CapsuleEntry, CapsuleLog } from '../../store/capsule-log.ts';

/** Rows gathered beyond a limit before the oldest are dropped, so that no sort is of the whole catalog. */
const SPARE = 1000;

/** Sorting is stable, so capsules with one time stay in the order of their arrival. */
export function oldestFirst(one: { tsMs: number }, other: { tsMs: number }): number {
  return one.tsMs - other.tsMs;
}

/** The latest `limit` matching rows of the catalog, newest first. It reads no capsule. */
export function newestEntries(
  log: CapsuleLog,
  limit: number,
  matches: (entry: CapsuleEntry) => boolean,
): CapsuleEntry[] {
  let found: CapsuleEntry[] = [];
  let cutoff = Number.NEGATIVE_INFINITY;
  for (const entry of log.entries.values()) {
    if (entry.tsMs < cutoff || !matches(entry) || found.push(entry) <= limit + SPARE) continue;
    found = found.sort(oldestFirst).slice(-limit);
    cutoff = found[0]?.tsMs ?? cutoff;
  }
  return found.sort(oldestFirst).slice(-limit).reverse();
}

export function capsulesOf(log: CapsuleLog, entries: { id: string }[]): Capsule[] {
  return entries.flatMap(({ id }) => log.get(id) ?? []);
}

/** Whether it is a turn of this user's own, as opposed to a commit, a note or a teammate's turn. */
export function isOwnTurn({ source, foreign }: CapsuleEntry): boolean {
  return source === 'turn' && !foreign;
}

export function inSession(item: Partial<SessionRef>, session: Partial<SessionRef>): boolean {
  return item.agentSessionId === session.agentSessionId && item.agentKind === session.agentKind;
}
