import type { Home } from '../src/base/home.ts';
import { isToolEvent } from '../src/base/hook-wait.ts';
import { spooledFiles } from '../src/base/spool.ts';
import type { Delivery } from '../src/protocol/hooks.ts';

/** A working daemon empties the spool at every hook, so this many files in it mean that it has stayed silent. */
const SILENT_AFTER = 3;
/** A tool hook then waits only as long as a daemon that has recovered needs. */
const BACKED_OFF_WAIT_MS = 40;

export const TOO_LATE = 'the daemon did not answer in time';

export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, Math.max(0, ms)));

/** The daemon's answer, or a rejection when it is time to give up on it. */
export function patience<T>(home: Home, { event, deadlineMs }: Required<Delivery>, answer: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    // An answer that has already come is still read.
    const giveUp = (): unknown => setImmediate(() => reject(new Error(TOO_LATE)));
    let timer = setTimeout(() => {
      if (isToolEvent(event) && isSilent(home)) giveUp();
      else timer = setTimeout(giveUp, Math.max(0, deadlineMs - Date.now()));
    }, BACKED_OFF_WAIT_MS);
    answer.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function isSilent(home: Home): boolean {
  try {
    return spooledFiles(home).length >= SILENT_AFTER;
  } catch {
    return false;
  }
}
