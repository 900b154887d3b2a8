import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';

export function isWithin(path: string, folder: string): boolean {
  const below = relative(folder, path);
  return below !== '..' && !below.startsWith(`..${sep}`) && !isAbsolute(below);
}

/** Whether the `exclude` setting covers a folder, by the name given or through a symbolic link. */
export function isExcluded(directory: string, exclude: string[]): boolean {
  const real = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);
  return exclude.some((folder) => isWithin(directory, folder) || isWithin(real(directory), real(folder)));
}
