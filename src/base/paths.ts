import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';

export function isWithin(path: string, folder: string): boolean {
  const below = relative(folder, path);
  return below !== '..' && !below.startsWith(`..${sep}`) && !isAbsolute(below);
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, homedir);
}

/** An absolute path with its links followed, as far down as it exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** Whether the `exclude` setting covers a path, by the name given or through a symbolic link. */
export function isExcluded(path: string, exclude: string[]): boolean {
  return exclude.map(expandHome).some((folder) => isWithin(path, folder) || isWithin(realPath(path), realPath(folder)));
}
