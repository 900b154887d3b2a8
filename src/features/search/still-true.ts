import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { git } from '../../base/git.ts';
import { hash } from '../../base/hash.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { CapsuleLog } from '../../store/capsule-log.ts';

/** Longer than any real chain of reversals, and an end to one that loops. */
const LONGEST_CHAIN = 32;
/** A turn's last write can land just after its end is recorded. */
const WRITE_SLACK_MS = 1000;
const MOST_PATHS = 50;

/** Running git is the dearest part of a search, and the same capsules come up again. */
const diffs = new LRUCache<string, string>({ max: 1000 });

/** The capsule that now holds the decision of a superseded one. Undefined if it stands, or its successor is gone. */
export function successorOf(capsules: CapsuleLog, id: string): Capsule | undefined {
  let latest = id;
  for (let step = 0; step < LONGEST_CHAIN; step++) {
    const next = capsules.entries.get(latest)?.supersededBy;
    if (next === undefined || !capsules.entries.has(next)) break;
    latest = next;
  }
  return latest === id ? undefined : capsules.get(latest);
}

/** The files that a capsule touched and that have been written or deleted since, in the checkout at `root`. */
export async function changedPaths(capsule: Capsule, root: string): Promise<string[]> {
  if (!existsSync(root)) return [];
  const { touchedPaths, commitSha, endTsMs = capsule.tsMs } = capsule;
  const paths = touchedPaths.filter((path) => !isAbsolute(path)).slice(0, MOST_PATHS);
  const written = await Promise.all(paths.map((path) => stat(join(root, path)).catch(() => undefined)));
  const newer = paths.filter((_, at) => (written[at]?.mtimeMs ?? Number.POSITIVE_INFINITY) > endTsMs + WRITE_SLACK_MS);
  if (newer.length === 0 || !/^[\da-f]+$/.test(commitSha ?? '')) return newer;

  // A checkout or a clone writes files without changing them. With a commit to compare against, git can tell.
  const key = hash(root, commitSha, ...paths, ...written.map((file) => file?.ctimeMs));
  const diff =
    diffs.get(key) ??
    (await git(root, '--literal-pathspecs', 'diff', '--name-only', '-z', `${commitSha}`, '--', ...newer));
  diffs.set(key, diff);
  return diff === undefined ? newer : newer.filter((path) => diff.split('\0').includes(path));
}
