import { readlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../base/home.ts';

/** A link to the resident daemon's socket, which may lie elsewhere when the home's path is too long for one. */
export function addressLink(home: Home): string {
  return join(home.root, 'daemon.sock');
}

/** Where the resident daemon listens. Connecting fails when there is none. */
export function socketPath(home: Home): string {
  if (process.platform === 'win32') return `\\\\.\\pipe\\waymark-${home.root.toLowerCase().replace(/[\\/:]/g, '-')}`;
  try {
    return readlinkSync(addressLink(home));
  } catch {
    return addressLink(home);
  }
}
