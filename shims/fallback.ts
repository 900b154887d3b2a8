import { appendFileSync, renameSync, statSync } from 'node:fs';
import { codeOf, messageOf } from '../src/base/errors.ts';
import { makePrivateFolder, OWNER_ONLY } from '../src/base/files.ts';
import type { Home } from '../src/base/home.ts';
import { shimLog } from '../src/base/spool.ts';
import { oneLine } from '../src/base/text.ts';
import type { Delivery } from '../src/protocol/hooks.ts';
import { redact } from '../src/text/redact.ts';
import { DAEMON_ABSENT, REFUSED } from './delivery.ts';
import { spool } from './spool.ts';

// What a hook seldom needs. It is a bundle of its own, so that an answered hook does not pay for reading it.

export { isNewer } from '../src/client/newer.ts';

/** The log is then set aside, replacing the one before. */
const LOG_BYTES = 64 * 1024;

export function logFailure(home: Home, { agent, event }: Pick<Delivery, 'agent' | 'event'>, error: unknown): void {
  const path = shimLog(home);
  const line = `${new Date().toISOString()} ${oneLine(redact(`${agent} ${event}: ${messageOf(error)}`), 300)}\n`;
  try {
    makePrivateFolder(home.logs);
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LOG_BYTES) renameSync(path, `${path}.1`);
    appendFileSync(path, line, { mode: OWNER_ONLY });
  } catch {
    // There is nowhere left to report it, and the agent must not be troubled.
  }
}

/** Leaves a delivery that failed for the daemon to find, and the reason for `doctor`. Never throws. */
export function keepForLater(home: Home, delivery: Delivery, error: unknown): void {
  // The daemon leaves when idle, so finding it gone is routine.
  if (codeOf(error) !== DAEMON_ABSENT) logFailure(home, delivery, error);
  if (delivery.payload === undefined || codeOf(error) === REFUSED) return;
  try {
    spool(home, delivery);
  } catch (failure) {
    logFailure(home, delivery, failure);
  }
}
