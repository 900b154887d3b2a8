import { type Fields, fields, parseJson, time } from '../transcripts/fields.ts';
import { fileEnd } from '../transcripts/saved-output.ts';

/** Holds the last few rows of a transcript, and is read in well under a millisecond. */
const TAIL_BYTES = 512 * 1024;

/** The last rows of a JSONL transcript that contain `word`, newest first. A file not yet written has none. */
export function* lastRows(path: string, word: string): Generator<Fields> {
  const lines = fileEnd(path, TAIL_BYTES)?.split('\n') ?? [];
  for (const line of lines.reverse()) if (line.includes(word)) yield fields(parseJson(line));
}

/** A compaction's hook runs within moments of it, and the one before it was minutes ago. */
const JUST_NOW_MS = 30_000;

/** The row that a client has just written, if there is one that `isWanted`. */
export function newRow(path: unknown, word: string, isWanted: (row: Fields) => boolean): Fields {
  const row = typeof path === 'string' ? [...lastRows(path, word)].find(isWanted) : undefined;
  return row && Date.now() - (time(row.timestamp) ?? 0) < JUST_NOW_MS ? row : {};
}
