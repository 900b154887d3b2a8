import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from './errors.ts';
import type { Home } from './home.ts';

// The files through which shims and the daemon meet when the socket fails them.

/** Days of an agent's work. Past it the newest events are dropped, and `waymark import` can still recover them. */
export const SPOOL_FILES = 5000;

/** The deliveries that wait for the daemon, oldest first: each file's name starts with its time. */
export function spooledFiles(home: Home): string[] {
  try {
    const names = readdirSync(home.spool).filter((name) => name.endsWith('.json'));
    return names.sort().map((name) => join(home.spool, name));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

/** Grows by one byte for each event that a full spool had no room for. */
export function droppedTally(home: Home): string {
  return join(home.logs, 'dropped-events');
}

/** Exists from when a shim starts a daemon until that daemon serves. */
export function launchMark(home: Home): string {
  return join(home.root, 'launching');
}

/** One line for each failure: an ISO time, a space and the message. */
export function shimLog(home: Home): string {
  return join(home.logs, 'shim.log');
}
