import { packagePath } from './package-path.ts';
import { buildOf, builtMs } from './version.ts';

const SCRIPT = packagePath('dist', 'daemon.js');

/** The build that this daemon runs. */
export const BUILT_MS = builtMs(SCRIPT);
export const BUILD = buildOf(SCRIPT);

/** Whether its files were replaced or removed, after which it cannot load the parts that it has not needed yet. */
export function isOverwritten(): boolean {
  return builtMs(SCRIPT) !== BUILT_MS;
}
