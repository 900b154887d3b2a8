import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Logger, pino } from 'pino';
import { makePrivateFolder, OWNER_ONLY } from '../base/files.ts';
import type { Home } from '../base/home.ts';
import { redact } from '../text/redact.ts';

/** Weeks of ordinary use. One earlier file is kept beside it. */
const MAX_BYTES = 2 << 20;

export function openLog(home: Home): Logger {
  const path = join(home.logs, 'daemon.log');
  const write = (line: string): void => {
    try {
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(path, `${path}.1`);
      makePrivateFolder(home.logs);
      appendFileSync(path, `${redact(line).trimEnd()}\n`, { mode: OWNER_ONLY });
    } catch {
      // A full disk must not turn the report of one failure into another, and there is nowhere left to say so.
    }
  };
  return pino({ base: { pid: process.pid } }, { write });
}
