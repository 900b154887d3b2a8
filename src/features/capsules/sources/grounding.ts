import { isDeepStrictEqual } from 'node:util';
import type { Capsule } from '../../../protocol/capsule.ts';
import type { CapsuleEntry, CapsuleLog } from '../../../store/capsule-log.ts';
import { capsulesOf, isOwnTurn, newestEntries } from '../entries.ts';

/** Work left uncommitted over a weekend is still that work; much later, the file changed for another reason. */
export const REACH_MS = 4 * 24 * 60 * 60_000;
/** Git keeps whole seconds. */
const CLOCK_MS = 1000;
/** Bounds one pass, for a project where a few days hold thousands of turns or commits. */
const MOST_READ = 300;
const MOST_COMMITS = 5;

export interface Period {
  fromTsMs: number;
  toTsMs: number;
}

/** The time of the turns whose grounding a new capsule may change. */
export function periodOf({ source, category, tsMs, touchedPaths, commitSha, commits }: Capsule): Period | undefined {
  if (source === 'git' && category === 'commit') return { fromTsMs: tsMs - REACH_MS, toTsMs: tsMs + REACH_MS };
  const mayHaveOne = source === 'turn' && !commits && (touchedPaths.length > 0 || commitSha !== undefined);
  return mayHaveOne ? { fromTsMs: tsMs, toTsMs: tsMs } : undefined;
}

/** The commit that a turn made and, for each of its other files, the first commit after it to change that file. */
function commitsAfter(turn: Capsule, commits: Capsule[]): Capsule['commits'] {
  const made = commits.find(({ commitSha }) => turn.commitSha && commitSha?.startsWith(turn.commitSha));
  const later = commits.filter(({ tsMs }) => tsMs + CLOCK_MS > turn.tsMs && tsMs <= turn.tsMs + REACH_MS);
  const candidates = made ? [made, ...later] : later.filter(({ commitSha }) => commitSha !== turn.headSha);
  const firsts = turn.touchedPaths.map((path) => candidates.find(({ touchedPaths }) => touchedPaths.includes(path)));
  const found = commits.filter((commit) => commit === made || firsts.includes(commit)).slice(0, MOST_COMMITS);
  return found.length > 0
    ? found.map(({ commitSha = '', decision }) => ({ sha: commitSha, subject: decision }))
    : undefined;
}

/** Records on the turns of a period the commits that took up their work. */
export function groundTurns(log: CapsuleLog, { fromTsMs, toTsMs }: Period): void {
  const isCommit = ({ source, category, tsMs }: CapsuleEntry): boolean =>
    source === 'git' && category === 'commit' && tsMs >= fromTsMs - REACH_MS && tsMs <= toTsMs + REACH_MS;
  const commits = capsulesOf(log, newestEntries(log, MOST_READ, isCommit)).reverse();
  if (commits.length === 0) return;
  const turns = newestEntries(
    log,
    MOST_READ,
    (entry) => isOwnTurn(entry) && entry.tsMs >= fromTsMs && entry.tsMs <= toTsMs,
  );
  const revised = capsulesOf(log, turns).flatMap((turn) => {
    const found = commitsAfter(turn, commits);
    return !found || isDeepStrictEqual(found, turn.commits) ? [] : { ...turn, commits: found };
  });
  log.put(...revised);
}
