import { statSync } from 'node:fs';
import { version } from '../../package.json';

export const VERSION: string = version;

/** When the daemon's script was built or installed, which tells two builds of one version apart. 0 if it is gone. */
export function builtMs(script: string): number {
  return Math.floor(statSync(script, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

/** The version with that time as its build number, such as 0.1.0+1798750000000. */
export function buildOf(script: string): string {
  return `${VERSION}+${builtMs(script)}`;
}
