import { setImmediate as nextTick } from 'node:timers/promises';

/** The longest that a prompt's check should wait behind other work. */
const SLICE_MS = 2;

/** Like `flatMap`, but lets requests in between. */
export async function inSlices<Item, Result>(items: Iterable<Item>, work: (item: Item) => Result[]): Promise<Result[]> {
  const results: Result[] = [];
  let started = performance.now();
  for (const item of items) {
    results.push(...work(item));
    if (performance.now() - started < SLICE_MS) continue;
    await nextTick();
    started = performance.now();
  }
  return results;
}
