import { setImmediate as breathe } from 'node:timers/promises';
import { sumBy, uniq } from 'es-toolkit';
import { hash } from '../../base/hash.ts';
import { groupBy, top } from '../history/tally.ts';
import { isNotable } from './actions.ts';
import { sessionsByKey, type Trail, withoutFailedRuns } from './failed-runs.ts';
import type { Step } from './steps.ts';

/** An ordered sequence of steps that ended well in several sessions. */
export interface Pattern {
  /** Depends on the steps alone, so it stays the same as sessions are added. */
  id: string;
  /** Its closest run in each of those sessions. */
  runs: Trail[];
  score: number;
}

/** One run of a sequence in a trail. */
interface Match {
  trail: Trail;
  taken: Step[];
  /** Where its last step is in the trail. */
  end: number;
  /** How much else happened within it: other steps, new requests and changes to the code. */
  gaps: number;
}

/** A sequence while it grows. */
interface Sequence {
  /** Its runs, by session. */
  matches: [Match, ...Match[]][];
  steps: Step[];
  /** Each session adds up to 1, the more so the oftener it did the steps in one go. */
  support: number;
  /** The sessions that took its rarest step, and so could have run it. */
  chances: number;
}

/** Other steps allowed between two of a procedure's. Reads and trivia are already gone, and do not count. */
const LONGEST_GAP = 4;
/** Two steps are a habit that needs no skill. */
const FEWEST_STEPS = 3;
const MOST_STEPS = 20;
/** Of the sequences with one first step and one length, only the best few grow, which keeps mining linear. */
const BEAM = 4;
/** Common steps fall into any order now and then. A procedure explains at least this share of its rarest step. */
const LEAST_SHARE = 0.25;

/** One command in two folders is two steps. */
const placed = (step?: Step): string => `${step?.key} in ${step?.folder}`;

/** The ways a match can go on. It stops where its first step comes round again, since a new run starts there. */
function continuations({ trail, taken, end, gaps }: Match): Match[] {
  const found: Match[] = [];
  const last = taken.at(-1);
  const offered = new Set(taken.map(placed));
  for (const [skipped, step] of trail.steps.slice(end + 1, end + 2 + LONGEST_GAP).entries()) {
    // One program twice running, as in pushing a branch and then its tag, is two steps.
    const again = skipped === 0 && step.key === last?.key && step.kind !== 'check' && step.kind !== 'edit';
    if (!again && placed(step) === placed(taken[0])) break;
    if (!again && offered.has(placed(step))) continue;
    offered.add(placed(step));
    const between = skipped + Number(step.stretch !== last?.stretch);
    found.push({ trail, taken: [...taken, step], end: end + 1 + skipped, gaps: gaps + between });
  }
  return found;
}

function isProcedure({ steps, matches, chances }: Sequence): boolean {
  const notable = uniq(steps.filter(isNotable).map(({ key }) => key));
  return steps.length >= FEWEST_STEPS && notable.length >= 2 && matches.length >= chances * LEAST_SHARE;
}

function patternOf({ matches, steps, support }: Sequence): Pattern {
  const closest = matches.map((same) => same.reduce((a, b) => (b.gaps <= a.gaps ? b : a)));
  return {
    id: hash(...steps.map(({ key }) => key)),
    runs: closest.map(({ trail, taken }) => ({ id: trail.id, steps: taken })),
    // A step is worth more than support can differ by. So a step that every run has always pays,
    // while of two orders the usual one wins.
    score: matches.length * sumBy(steps, (step) => (isNotable(step) ? 1.5 : 1)) + support,
  };
}

/** Every sequence worth proposing, best first. It pauses often, and stops when `signal` aborts. */
export async function minePatterns(sessions: Trail[], minSessions: number, signal: AbortSignal): Promise<Pattern[]> {
  const trails = withoutFailedRuns(sessions);
  const sessionsWith = sessionsByKey(trails);

  /** Groups matches that differ only in their last step, and keeps the groups that enough sessions have. */
  const frequent = (candidates: Match[]): Sequence[] =>
    [...groupBy(candidates, ({ taken }) => taken.at(-1)?.key).values()].flatMap((same) => {
      const matches = [...groupBy(same, ({ trail }) => trail.id).values()];
      const steps = same[0].taken;
      const support = sumBy(matches, (runs) => 1 - 1 / (1 + sumBy(runs, ({ gaps }) => 1 / (1 + gaps))));
      const chances = Math.min(...steps.map(({ key }) => sessionsWith.get(key) ?? 0));
      return matches.length >= minSessions ? { matches, steps, support, chances } : [];
    });

  const starts = trails.flatMap((trail) => trail.steps.map((step, end) => ({ trail, taken: [step], end, gaps: 0 })));
  const patterns: Pattern[] = [];
  for (const first of frequent(starts)) {
    let beam = [first];
    for (let length = 1; beam.length > 0 && length < MOST_STEPS; length++) {
      const grown: Sequence[] = [];
      for (const { matches } of beam) {
        await breathe(undefined, { signal });
        grown.push(...frequent(matches.flat().flatMap(continuations)));
      }
      // The commonest go on, and so do those that best explain a rare step: a release starts like any check.
      beam = uniq([
        ...top(grown, BEAM, ({ support }) => support),
        ...top(grown, BEAM, ({ support, chances }) => support / chances),
      ]);
      patterns.push(...beam.filter(isProcedure).map(patternOf));
    }
  }
  return patterns.sort((a, b) => b.score - a.score || a.id.localeCompare(b.id));
}
