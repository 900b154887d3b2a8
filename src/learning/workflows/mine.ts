import { setImmediate as breathe } from 'node:timers/promises';
import { hash } from '../../base/hash.ts';
import { distinct, groupBy, sum } from '../tally.ts';
import type { Step } from './steps.ts';

/** One session's steps. `id` tells sessions apart. */
export interface Trail {
  id: string;
  steps: Step[];
}

/** An ordered sequence of steps that ended well in several sessions. */
export interface Pattern {
  /** Depends on the steps alone, so it stays the same as sessions are added. */
  id: string;
  keys: string[];
  /** Its closest run in each of those sessions. */
  runs: Trail[];
  score: number;
}

/** Where a sequence was found in a trail. */
interface Match {
  trail: Trail;
  at: number[];
}

/** Other steps allowed between two of a procedure's. Reads and trivia are already gone, and do not count. */
const LONGEST_GAP = 4;
/** Two steps are a habit that needs no skill. */
const FEWEST_STEPS = 3;
const MOST_STEPS = 20;
/** Of the sequences with one first step and one length, only the best few grow, which keeps mining linear. */
const BEAM = 6;

const stepsOf = ({ trail, at }: Match): Step[] => at.flatMap((index) => trail.steps[index] ?? []);
export const isNotable = ({ kind }: Step): boolean => kind === 'command' || kind === 'check';

/** How much else happened within a match: other steps, new requests and changes to the code. */
function gapsIn(match: Match): number {
  const { at } = match;
  const stints = distinct(stepsOf(match).map(({ stint }) => stint));
  return (at.at(-1) ?? 0) - (at[0] ?? 0) + 1 - at.length + stints.length - 1;
}

/**
 * Takes out failed runs: the turn of each step that was never made good, and its neighbours. A stray failure,
 * of a command that no other session ran and after which work went on, only loses itself.
 */
function withoutFailedRuns(trails: Trail[]): Trail[] {
  const keys = trails.flatMap(({ steps }) => distinct(steps.map(({ key }) => key)));
  const sessionsWith = groupBy(keys, (key) => key);
  return trails.flatMap(({ id, steps: all }) => {
    // An edit that no other session made is the task itself, and no interruption.
    const steps = all.filter(({ kind, key }) => kind !== 'edit' || sessionsWith.get(key)?.length !== 1);
    const failures = [...steps.entries()].filter(([index, { fate, key, turn }]) => {
      const stray = sessionsWith.get(key)?.length === 1 && steps[index + 1]?.turn === turn;
      return fate === 'lost' && !stray;
    });
    const stretches: Step[][] = [[]];
    for (const [index, step] of steps.entries()) {
      const spoiled = failures.some(
        ([at, { turn }]) => turn === step.turn || (at > index && at - index <= LONGEST_GAP),
      );
      if (spoiled) stretches.push([]);
      else if (step.fate === 'ok') stretches.at(-1)?.push(step);
    }
    return stretches.filter(({ length }) => length >= FEWEST_STEPS).map((stretch) => ({ id, steps: stretch }));
  });
}

/** The ways a match can go on. It stops where its first step comes round again, since a new run starts there. */
function* continuations({ trail, at }: Match): Generator<Match> {
  const taken = stepsOf({ trail, at });
  const last = at.at(-1) ?? 0;
  const offered = new Set(taken.map(({ key }) => key));
  for (const [gap, step] of trail.steps.slice(last + 1, last + 2 + LONGEST_GAP).entries()) {
    // One program twice running, as in pushing a branch and then its tag, is two steps.
    const again = gap === 0 && step.key === taken.at(-1)?.key && step.kind !== 'check' && step.kind !== 'edit';
    if (!again && step.key === taken[0]?.key) return;
    if (again || !offered.has(step.key)) yield { trail, at: [...at, last + 1 + gap] };
    offered.add(step.key);
  }
}

function patternOf(matches: [Match, ...Match[]]): Pattern {
  const bySession = [...groupBy(matches, ({ trail }) => trail.id).values()];
  const closest = bySession.map((same) => same.reduce((a, b) => (gapsIn(b) <= gapsIn(a) ? b : a)));
  const steps = stepsOf(matches[0]);
  const keys = steps.map(({ key }) => key);
  // A session vouches for the steps, less up to one if it seldom did them in one go. So a step that every run has
  // always pays, while of two orders the usual one wins.
  const doubt = (same: Match[]): number => 1 / (1 + sum(same, (match) => 1 / (1 + gapsIn(match))));
  const worth = sum(steps, (step) => (isNotable(step) ? 1.5 : 1));
  return {
    id: hash(...keys),
    keys,
    runs: closest.map((match) => ({ id: match.trail.id, steps: stepsOf(match) })),
    score: sum(bySession, (same) => worth - doubt(same)),
  };
}

const byMerit = (a: Pattern, b: Pattern): number => b.score - a.score || a.id.localeCompare(b.id);

function isProcedure({ keys, runs }: Pattern): boolean {
  const notable = distinct(runs[0]?.steps.filter(isNotable).map(({ key }) => key) ?? []);
  return keys.length >= FEWEST_STEPS && notable.length >= 2;
}

/** Every sequence worth proposing, best first. It pauses often, and stops when `signal` aborts. */
export async function minePatterns(trails: Trail[], minSessions: number, signal: AbortSignal): Promise<Pattern[]> {
  const frequent = (matches: Iterable<Match>): [Match, ...Match[]][] =>
    [...groupBy(matches, ({ trail, at }) => trail.steps[at.at(-1) ?? 0]?.key).values()].filter(
      (same) => distinct(same.map(({ trail }) => trail.id)).length >= minSessions,
    );
  const starts = withoutFailedRuns(trails).flatMap((trail) => trail.steps.map((_, index) => ({ trail, at: [index] })));
  const patterns: Pattern[] = [];
  for (const first of frequent(starts)) {
    let beam = [first];
    for (let length = 1; beam.length > 0 && length < MOST_STEPS; length++) {
      await breathe(undefined, { signal });
      const grown = beam
        .flatMap((matches) => frequent(matches.flatMap((match) => [...continuations(match)])))
        .map((matches) => ({ matches, pattern: patternOf(matches) }))
        .sort((a, b) => byMerit(a.pattern, b.pattern))
        .slice(0, BEAM);
      patterns.push(...grown.map(({ pattern }) => pattern));
      beam = grown.map(({ matches }) => matches);
    }
  }
  return patterns.filter(isProcedure).sort(byMerit);
}
