import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { redact, redactDeep } from '../src/analysis/redact.ts';
import { messageOf } from '../src/base/errors.ts';
import { makePrivateFolder, OWNER_ONLY, readText, replaceFile } from '../src/base/files.ts';
import type { Home } from '../src/base/home.ts';
import { isExcluded } from '../src/base/paths.ts';
import { shimLog, spooledFiles } from '../src/base/spool.ts';
import { oneLine } from '../src/base/text.ts';
import type { Delivery } from '../src/protocol/hooks.ts';
import { DaemonAbsent, Refusal } from './delivery.ts';
import { jsonWithin } from './shorten.ts';

/** Days of an agent's work. Past it the newest events are dropped, and `waymark import` can still recover them. */
const SPOOL_FILES = 5000;
/** More than the journal keeps of any event. */
const SPOOL_FILE_CHARS = 200_000;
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

/** Settings with comments are beyond a shim. The daemon then discards the file as soon as it reads the spool. */
function isInExcludedFolder(home: Home, { payload }: Delivery): boolean {
  try {
    return isExcluded((payload as { cwd: string }).cwd, JSON.parse(readText(home.config)).exclude);
  } catch {
    return false;
  }
}

function spool(home: Home, delivery: Delivery): void {
  if (isInExcludedFolder(home, delivery)) return;
  if (spooledFiles(home).length >= SPOOL_FILES) throw new Error('the spool is full, so the event was dropped');
  const content = jsonWithin({ ...delivery, payload: redactDeep(delivery.payload) }, SPOOL_FILE_CHARS);
  replaceFile(join(home.spool, `${delivery.tsMs}-${delivery.id}.json`), content);
}

/** Leaves a delivery that failed for the daemon to find, and the reason for `doctor`. Never throws. */
export function keepForLater(home: Home, delivery: Delivery, error: unknown): void {
  // The daemon leaves when idle, so finding it gone is routine.
  if (!(error instanceof DaemonAbsent)) logFailure(home, delivery, error);
  if (delivery.payload === undefined || error instanceof Refusal) return;
  try {
    spool(home, delivery);
  } catch (failure) {
    logFailure(home, delivery, failure);
  }
}
