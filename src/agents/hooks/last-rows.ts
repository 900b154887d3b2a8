import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { type Fields, fields, parseJson, time } from '../transcripts/fields.ts';

/** Holds the last few rows of a transcript, and is read in well under a millisecond. */
const TAIL_BYTES = 512 * 1024;

function tail(path: string): string {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const { size } = fstatSync(fd);
    const bytes = Buffer.allocUnsafe(Math.min(size, TAIL_BYTES));
    return bytes.toString('utf8', 0, readSync(fd, bytes, { position: size - bytes.length }));
  } finally {
    closeSync(fd);
  }
}

/** The last rows of a JSONL transcript that contain `word`, newest first. A file not yet written has none. */
export function* lastRows(path: string, word: string): Generator<Fields> {
  let lines: string[];
  try {
    lines = tail(path).split('\n');
  } catch {
    return;
  }
  for (const line of lines.reverse()) if (line.includes(word)) yield fields(parseJson(line));
}

/** A compaction's hook runs within moments of it, and the one before it was minutes ago. */
const JUST_NOW_MS = 30_000;

/** The row that a client has just written, if there is one that `isWanted`. */
export function newRow(path: unknown, word: string, isWanted: (row: Fields) => boolean): Fields {
  const row = typeof path === 'string' ? [...lastRows(path, word)].find(isWanted) : undefined;
  return row && Date.now() - (time(row.timestamp) ?? 0) < JUST_NOW_MS ? row : {};
}
