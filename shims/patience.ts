import type { Home } from '../src/base/home.ts';
import { spooledFiles } from '../src/base/spool.ts';
import type { Delivery } from '../src/protocol/hooks.ts';

/** With Node's start and a spooled copy, these keep a tool hook under 300 ms and any other under 1 s. */
const TOOL_WAIT_MS = 170;
const OTHER_WAIT_MS = 750;
/** A working daemon empties the spool at every hook, so this many files in it mean that it has stayed silent. */
const SILENT_AFTER = 3;
/** A tool hook then waits only as long as a daemon that has recovered needs. */
const BACKED_OFF_WAIT_MS = 40;

export const isToolEvent = (event: string): boolean => /tool/i.test(event);

export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, Math.max(0, ms)));

export function waitMs(event: string): number {
  return Number(process.env.WAYMARK_HOOK_WAIT_MS) || (isToolEvent(event) ? TOOL_WAIT_MS : OTHER_WAIT_MS);
}

/** Rejects when it is time to give up on the daemon. */
export async function patience(home: Home, { event, deadlineMs }: Required<Delivery>): Promise<never> {
  await sleep(BACKED_OFF_WAIT_MS);
  if (!isToolEvent(event) || spooledFiles(home).length < SILENT_AFTER) await sleep(deadlineMs - Date.now());
  // An answer that has already come is still read.
  await new Promise(setImmediate);
  throw new Error('the daemon did not answer in time');
}
