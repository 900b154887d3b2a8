import type { CapsuleEntry, CapsuleLog } from '../../store/capsule-log.ts';
import { newestEntries } from './entries.ts';

/** Sorts between two times, which are whole milliseconds. */
export const INSTANT = 0.5;

/** When a capsule happened. One dated ahead, by a wrong clock, goes just after what was stored before it. */
export function believedTime(log: CapsuleLog, { id, tsMs }: { id: string; tsMs: number }): number {
  const now = Date.now();
  if (tsMs <= now) return tsMs;
  let latest = 0;
  for (const entry of log.entries.values()) {
    if (entry.id === id) break;
    if (entry.tsMs <= now) latest = Math.max(latest, entry.tsMs);
  }
  return latest + INSTANT;
}

/** Oldest first, by believed time. */
export function inOrder<T extends { id: string; tsMs: number }>(log: CapsuleLog, items: T[]): T[] {
  return items
    .map((item) => ({ item, time: believedTime(log, item) }))
    .sort((one, other) => one.time - other.time || one.item.tsMs - other.item.tsMs)
    .map(({ item }) => item);
}

/** The latest `limit` matching rows of the catalog by believed time, newest first. */
export function latestEntries(
  log: CapsuleLog,
  limit: number,
  matches: (entry: CapsuleEntry) => boolean,
): CapsuleEntry[] {
  const now = Date.now();
  let anyAhead = false;
  const past = newestEntries(log, limit, (entry) => {
    anyAhead ||= entry.tsMs > now;
    return entry.tsMs <= now && matches(entry);
  });
  if (!anyAhead) return past;
  const ahead = newestEntries(log, limit, (entry) => entry.tsMs > now && matches(entry));
  return inOrder(log, [...ahead, ...past].reverse())
    .slice(-limit)
    .reverse();
}
