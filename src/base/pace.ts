import { setImmediate as nextTick } from 'node:timers/promises';
import { within } from './within.ts';

/** How long a report holds the event loop before it lets a hook through. */
const SLICE_MS = 4;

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
export async function eachPaced<Item>(items: Iterable<Item>, work: (item: Item) => unknown): Promise<void> {
  for (const item of items) {
    const working = work(item);
    if (working instanceof Promise) await working;
    if (performance.now() < sliceEnd) continue;
    await nextTick();
    sliceEnd = performance.now() + SLICE_MS;
  }
}
