import { type Dirent, existsSync, readdirSync, statSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { readText } from '../../base/files.ts';
import type { ProjectFiles } from './scene.ts';

/** A walk of this many entries takes some tens of milliseconds, and happens only when a note is likely. */
const ENTRY_LIMIT = 8000;
/** A larger file is data or generated. */
const LARGEST_FILE = 512 << 10;
const NOT_SOURCE = /^(?:\..*|node_modules|vendor|target|dist|build|out|venv|__pycache__|coverage)$/;

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // A folder that is gone or closed to us has no near match to offer.
    return [];
  }
}

/** Shallow files first, so that the limit cuts off the deepest. */
function walk(root: string): string[] {
  const files: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    if (files.length + folders.length >= ENTRY_LIMIT) break;
    for (const entry of entriesOf(join(root, folder))) {
      if (!entry.isDirectory()) files.push(posix.join(folder, entry.name));
      else if (!NOT_SOURCE.test(entry.name)) folders.push(posix.join(folder, entry.name));
    }
  }
  return files.slice(0, ENTRY_LIMIT);
}

export function projectFiles(root: string): ProjectFiles {
  let files: string[] | undefined;
  return {
    exists: (path) => existsSync(resolve(root, path)),
    holds(path, text) {
      const stats = statSync(resolve(root, path), { throwIfNoEntry: false });
      return stats?.isFile() === true && stats.size <= LARGEST_FILE && readText(resolve(root, path)).includes(text);
    },
    list: () => {
      files ??= walk(root);
      return files;
    },
  };
}
