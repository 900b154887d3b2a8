import { createHash } from 'node:crypto';
import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readText } from '../../base/files.ts';

/** The project's path comes up in the opening context or the first tool results. */
const SEARCHED_BYTES = 512 * 1024;
const SEARCHED_FOLDERS = 5000;
const PATH = /(?<![\w./-])(?:[A-Za-z]:\\\\|\/)[^"\s\\]{1,400}(?:\\\\[^"\s\\]{1,200}){0,20}/g;

function opening(path: string): string {
  const fd = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(SEARCHED_BYTES);
    return bytes.toString('utf8', 0, readSync(fd, bytes));
  } finally {
    closeSync(fd);
  }
}

function* foldersNamedIn(json: string): Generator<string> {
  for (const [escaped] of json.matchAll(PATH)) {
    const path = escaped.replaceAll('\\\\', '\\');
    for (const { index } of path.matchAll(/[\\/]|[:,.]?$/g)) yield path.slice(0, index);
  }
}

/**
 * A session records only the SHA-256 of its project's path. Newer clients keep the path in a file beside `chats`;
 * otherwise it is the current folder or one named in the session, whichever has that hash.
 */
export function projectRoot(transcript: string, projectHash: unknown): string | undefined {
  const folder = dirname(transcript);
  const marker = ['..', '../..'].map((up) => join(folder, up, '.project_root')).find((path) => existsSync(path));
  if (marker) return readText(marker).trim();
  const tried = new Set<string>();
  const matches = (path: string): boolean =>
    !tried.has(path) && tried.add(path) && createHash('sha256').update(path).digest('hex') === projectHash;
  if (matches(process.cwd())) return process.cwd();
  for (const path of foldersNamedIn(opening(transcript))) {
    if (matches(path)) return path;
    if (tried.size > SEARCHED_FOLDERS) break;
  }
  return undefined;
}
