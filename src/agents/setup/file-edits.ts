import { chmodSync, existsSync, mkdirSync, readFileSync, realpathSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, UserError } from '../../base/errors.ts';
import { OWNER_ONLY, replaceFile } from '../../base/files.ts';
import type { Patch } from './installer.ts';

export interface Change {
  path: string;
  what: Patch['what'];
  action: 'added' | 'updated' | 'removed';
}

/** Changes worked out in full before any is written, so that one unreadable file leaves all of them untouched. */
export interface Plan {
  changes: Change[];
  /** Null deletes the file. */
  texts: Map<string, string | null>;
}

/** Keeps a byte-order mark, and refuses bytes that would not survive being written back. */
const exactUtf8 = new TextDecoder('utf-8', { ignoreBOM: true, fatal: true });

function naming<Result>(path: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new UserError(`Cannot edit ${path}: ${messageOf(error)}.`, { cause: error });
  }
}

export function plan(patches: Patch[], edit: (patch: Patch, text: string | null) => string | null): Plan {
  const result: Plan = { changes: [], texts: new Map() };
  for (const patch of patches) {
    const { path, what } = patch;
    naming(path, () => {
      const before = result.texts.get(path) ?? (existsSync(path) ? exactUtf8.decode(readFileSync(path)) : null);
      const after = edit(patch, before);
      if (after === before) return;
      const holdsOurs = (text: string | null): boolean => text !== null && patch.remove(text, {}) !== text;
      const action = holdsOurs(after) ? (holdsOurs(before) ? 'updated' : 'added') : 'removed';
      result.texts.set(path, after);
      result.changes.push({ path, what, action });
    });
  }
  return result;
}

/** The folders that writing the plan will create. */
export function missingFolders({ texts }: Plan): string[] {
  const missing = new Set<string>();
  for (const path of texts.keys()) {
    for (let folder = dirname(path); !existsSync(folder); folder = dirname(folder)) missing.add(folder);
  }
  return [...missing];
}

/** Writes through a symbolic link and keeps the file's permissions, as dotfile managers need. */
function save(path: string, text: string): void {
  const exists = existsSync(path);
  const target = exists ? realpathSync(path) : path;
  const mode = exists ? statSync(target).mode : OWNER_ONLY;
  mkdirSync(dirname(target), { recursive: true });
  replaceFile(target, text);
  chmodSync(target, mode);
}

export function write({ texts }: Plan): void {
  for (const [path, text] of texts) naming(path, () => (text === null ? rmSync(path) : save(path, text)));
}

export function removeEmptyFolders(folders: string[]): void {
  for (const folder of folders.toSorted((a, b) => b.length - a.length)) {
    try {
      rmdirSync(folder);
    } catch {
      // It is gone, or holds something of the user's.
    }
  }
}
