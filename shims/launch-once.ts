import { statSync, writeFileSync } from 'node:fs';
import { OWNER_ONLY } from '../src/base/files.ts';
import type { Home } from '../src/base/home.ts';
import { launchMark } from '../src/base/spool.ts';
import { launchDaemon } from '../src/client/launch.ts';

/** A daemon that is slow to start, or cannot, is not started afresh by every tool call. */
const RELAUNCH_AFTER_MS = 3000;

export function launchOnce(script: string, home: Home): void {
  const launchedMs = statSync(launchMark(home), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Math.abs(Date.now() - launchedMs) < RELAUNCH_AFTER_MS) return;
  launchDaemon(script, home).on('error', () => {});
  writeFileSync(launchMark(home), '', { mode: OWNER_ONLY });
}
