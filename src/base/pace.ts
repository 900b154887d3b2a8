import { setImmediate as nextTick } from 'node:timers/promises';
import { within } from './within.ts';

/** How long bulk work holds the event loop before it lets a hook through. */
const SLICE_MS = 3;

/** Most hooks are answered well within this, and one that waits on the very work that it holds up loses no more. */
const RIGHT_OF_WAY_MS = 150;

let sliceEnd = 0;
const urgent = new Set<Promise<unknown>>();

/** Holds up whatever calls `giveWay` until `work` is done. */
export function urgently<Result>(work: Promise<Result>): Promise<Result> {
  const over: Promise<unknown> = within(RIGHT_OF_WAY_MS, work)
    .catch(() => {})
    .finally(() => urgent.delete(over));
  urgent.add(over);
  return work;
}

/** For bulk work, between its slices. A hook takes several turns of the event loop, and would meet a slice in each. */
export async function giveWay(): Promise<void> {
  await nextTick();
  await Promise.all(urgent);
}

/** Goes through `items`, pausing whenever the work on them has used up a slice. */
export async function eachPaced<Item>(
  items: Iterable<Item>,
  work: (item: Item) => unknown,
  pause: () => Promise<void> = nextTick,
): Promise<void> {
  for (const item of items) {
    const working = work(item);
    if (working instanceof Promise) await working;
    if (performance.now() < sliceEnd) continue;
    await pause();
    sliceEnd = performance.now() + SLICE_MS;
  }
}

/** Like `flatMap`, but lets requests in between. */
export async function inSlices<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Result[],
  pause?: () => Promise<void>,
): Promise<Result[]> {
  const results: Result[] = [];
  await eachPaced(items, (item) => results.push(...work(item)), pause);
  return results;
}
