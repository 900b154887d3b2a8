import { uniq } from 'es-toolkit';
import { groupBy } from '../history/tally.ts';
import type { Step } from './steps.ts';

/** One session's steps, or a stretch of them. `id` tells sessions apart. */
export interface Trail {
  id: string;
  steps: Step[];
}

/** Where a client sends each call as a turn, the steps this near before a failure still belong to its run. */
const LEAD_UP = 4;

/** In how many sessions each step was taken. */
export function sessionsByKey(trails: Trail[]): Map<string, number> {
  const taken = trails.flatMap(({ id, steps }) => steps.map(({ key }) => ({ id, key })));
  const groups = [...groupBy(taken, ({ key }) => key)];
  return new Map(groups.map(([key, same]) => [key, uniq(same.map(({ id }) => id)).length]));
}

/**
 * Cuts out failed runs: the turn of each step that was never made good, and what led up to it. A stray failure,
 * of a command that no other session ran and after which work went on, only loses itself.
 */
export function withoutFailedRuns(trails: Trail[]): Trail[] {
  const sessionsWith = sessionsByKey(trails);
  const isStray = ({ key }: Step): boolean => sessionsWith.get(key) === 1;
  return trails.flatMap(({ id, steps: all }) => {
    // An edit that no other session made is the task itself, and no interruption.
    const steps = all.filter((step) => step.kind !== 'edit' || !isStray(step));
    const failures = [...steps.entries()].filter(
      ([index, step]) => step.fate === 'lost' && !(isStray(step) && steps[index + 1]?.turn === step.turn),
    );
    const stretches: Step[][] = [[]];
    for (const [index, step] of steps.entries()) {
      const spoiled = failures.some(([at, { turn }]) => turn === step.turn || (at > index && at - index <= LEAD_UP));
      if (spoiled) stretches.push([]);
      else if (step.fate === 'ok') stretches.at(-1)?.push(step);
    }
    return stretches.filter(({ length }) => length > 0).map((stretch) => ({ id, steps: stretch }));
  });
}
