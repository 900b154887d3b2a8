import { closeSync, fsyncSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf } from './errors.ts';

export const OWNER_ONLY = 0o600;

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** A UTF-8 file's text, without a byte-order mark. */
export function readText(path: string): string {
  return new TextDecoder().decode(readFileSync(path));
}

/** Makes a file's creation or renaming durable. Windows cannot open a folder, and needs no such step. */
export function syncFolder(path: string): void {
  if (process.platform === 'win32') return;
  const fd = openSync(path, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** On Windows a virus scanner or an indexer holds a new file for a moment, and renaming then fails with one of these. */
const HELD = new Set<unknown>(['EPERM', 'EACCES', 'EBUSY']);
const HELD_WAITS_MS = [10, 20, 40, 80, 160, 320, 640];

export function moveFile(from: string, to: string, rename = renameSync, platform = process.platform): void {
  for (const waitMs of platform === 'win32' ? HELD_WAITS_MS : []) {
    try {
      rename(from, to);
      return;
    } catch (error) {
      if (!HELD.has(codeOf(error))) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, waitMs);
    }
  }
  rename(from, to);
}

/** Replaces a file durably: a crash leaves the old content or the new, never a mix. */
export function replaceFile(
  path: string,
  content: string | Uint8Array | Iterable<Uint8Array>,
  mode = OWNER_ONLY,
): void {
  makePrivateFolder(dirname(path));
  const draft = `${path}.draft`;
  const fd = openSync(draft, 'w', mode);
  try {
    const chunks = typeof content === 'string' || content instanceof Uint8Array ? [content] : content;
    for (const chunk of chunks) writeFileSync(fd, chunk);
    fsyncSync(fd);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  } finally {
    closeSync(fd);
  }
  moveFile(draft, path);
  syncFolder(dirname(path));
}
