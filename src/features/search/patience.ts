import { setTimeout as sleep } from 'node:timers/promises';
import type { Models } from '../../inference/types.ts';

/** A model on disk loads and answers within a second or two, or many on a busy machine. */
const PATIENCE_MS = 20_000;
const POLL_MS = 50;

/** Waits for a model's work, unless that takes long or has to fetch the model first. The fetch then goes on. */
export async function unlessFetching<Result>(models: Models, work: Promise<Result>): Promise<Result | undefined> {
  const deadline = performance.now() + PATIENCE_MS;
  const done = work.then((result) => ({ result }));
  for (;;) {
    const outcome = await Promise.race([done, sleep(POLL_MS)]);
    if (outcome) return outcome.result;
    if (models.download || performance.now() > deadline) return undefined;
  }
}
