import { setImmediate as nextTick } from 'node:timers/promises';

/** How long a report holds the event loop before it lets a hook through. */
const SLICE_MS = 4;

let sliceEnd = 0;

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
