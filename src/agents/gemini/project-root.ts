import { createHash } from 'node:crypto';
import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readText } from '../../base/files.ts';

/** The project's path comes up in the opening context or the first tool results. */
const SEARCHED_BYTES = 512 * 1024;
const SEARCHED_PATHS = 200;
const EDITED_PATH = /"(file_path|filePath)": ?"([^"]{1,1000})"/g;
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

function* foldersOf(paths: string[]): Generator<string> {
  for (const path of paths) {
    for (const { index } of path.matchAll(/[\\/]|[:,.]?$/g)) yield path.slice(0, index);
  }
}

/** A project that was moved no longer has its hash, but an edit's result spells out the path that the call shortened. */
function impliedRoot(json: string): string | undefined {
  let given = '';
  for (const [, name, path = ''] of json.matchAll(EDITED_PATH)) {
    if (name === 'file_path') given = `/${path}`;
    else if (given && path.endsWith(given)) return path.slice(0, -given.length);
  }
  return undefined;
}

/**
 * A session records only the SHA-256 of its project's path. Newer clients keep the path in a file beside `chats`;
 * otherwise it is the current folder or one named in the session, whichever has that hash.
 */
export function projectRoot(transcript: string, projectHash: unknown): string | undefined {
  const folder = dirname(transcript);
  const marker = ['..', '../..'].map((up) => join(folder, up, '.project_root')).find((path) => existsSync(path));
  if (marker) return readText(marker).trim();
  const json = opening(transcript);
  const paths = [...new Set(json.match(PATH))].slice(0, SEARCHED_PATHS).map((path) => path.replaceAll('\\\\', '\\'));
  const hasHash = (path: string): boolean => createHash('sha256').update(path).digest('hex') === projectHash;
  return [process.cwd(), ...new Set(foldersOf(paths))].find(hasHash) ?? impliedRoot(json);
}
