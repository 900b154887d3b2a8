import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { codeOf, messageOf } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import { readDatabase, SQLITE_MARK } from '../opencode/database.ts';
import { isStorageTree, readStorageTree } from '../opencode/storage-tree.ts';
import { Entries } from './entries.ts';
import { parseJson } from './fields.ts';
import { CHUNK_BYTES, LineCutter } from './lines.ts';
import { ImportState, NotATranscript } from './reading.ts';

/** A file that is one JSON document has to be parsed whole, at several times its size in memory. */
const DOCUMENT_LIMIT_MB = 128;
/** A transcript shows its format in its first entries; past this many, a file is something else. */
const OPENING_LINES = 200;
const ZSTD_MARK = '28b52ffd';
/** Transcripts shrink about tenfold, so this unpacks to about one ordinary chunk. */
const PACKED_BYTES = 64 * 1024;
const UNKNOWN =
  'not a transcript in a known format (Claude Code, Copilot CLI, OpenCode, Codex, Gemini CLI, Cursor, unlost)';

async function opening(path: string): Promise<Buffer> {
  for await (const chunk of createReadStream(path, { end: 255 })) return chunk;
  return Buffer.alloc(0);
}

async function* chunksOf(path: string, isCompressed: boolean, reading: ImportState): AsyncGenerator<Buffer> {
  const ready: Buffer[] = [];
  const zstd = isCompressed
    ? new (await import('fzstd')).Decompress((data) => ready.push(Buffer.from(data)))
    : undefined;
  const unpack = (chunk: Buffer, isLast: boolean): void => {
    try {
      zstd?.push(chunk, isLast);
    } catch (error) {
      throw new NotATranscript(path, `damaged Zstandard data (${messageOf(error)})`);
    }
  };
  for await (const chunk of createReadStream(path, { highWaterMark: zstd ? PACKED_BYTES : CHUNK_BYTES })) {
    reading.bytesRead += chunk.length;
    unpack(chunk, false);
    yield* zstd ? ready.splice(0) : [chunk];
  }
  unpack(Buffer.alloc(0), true);
  yield* ready;
}

/** A pretty-printed document opens with a lone brace, where a file of lines opens with a whole entry. */
function isDocument(start: string): boolean {
  return /^\{[ \t]*\r?\n/.test(start.trimStart());
}

function readDocument(path: string, size: number, entries: Entries, reading: ImportState): void {
  if (size > DOCUMENT_LIMIT_MB * 2 ** 20)
    throw new NotATranscript(path, `a JSON document over ${DOCUMENT_LIMIT_MB} MB`);
  const document = parseJson(readText(path));
  if (document === undefined) throw new NotATranscript(path, 'not valid JSON; it may have been cut off');
  reading.bytesRead += size;
  entries.add(document);
}

async function* readLines(chunks: AsyncIterable<Buffer>, entries: Entries): AsyncGenerator<AgentEvent[]> {
  const cutter = new LineCutter();
  for await (const chunk of chunks) {
    for (const line of cutter.cut(chunk)) {
      entries.addLine(line);
      const { tornLines, unknownEntries } = entries.passedOver;
      if (!entries.conversation && tornLines + unknownEntries > OPENING_LINES) return;
    }
    yield entries.conversation?.outbox.takeSettled() ?? [];
  }
  entries.addLine(cutter.rest());
}

async function* readFile(path: string, size: number, reading: ImportState): AsyncGenerator<AgentEvent[]> {
  const first = await opening(path);
  const isCompressed = first.toString('hex', 0, 4) === ZSTD_MARK;
  const start = isCompressed ? '' : first.toString();
  if (start.startsWith(SQLITE_MARK)) return yield* readDatabase(path, reading);
  const entries = new Entries(path, reading);
  if (isDocument(start)) readDocument(path, size, entries, reading);
  else yield* readLines(chunksOf(path, isCompressed, reading), entries);
  if (!entries.conversation) throw new NotATranscript(path, whyUnread(start, entries));
  reading.count(entries.conversation.agentKind, entries.passedOver);
  yield entries.conversation.end();
}

function whyUnread(start: string, { passedOver }: Entries): string {
  if (start.includes('\0')) return 'not UTF-8 text; save it as UTF-8 if it is a transcript';
  if (passedOver.unknownEntries > 0) return UNKNOWN;
  if (passedOver.oversizedLines > 0) return 'its lines are too long to read';
  if (passedOver.tornLines === 0) return 'empty, so not a transcript';
  return start.trimStart().startsWith('{') ? 'not valid JSON; it may have been cut off' : UNKNOWN;
}

/** A transcript's events, a few at a time. Throws `NotATranscript` for any other file. */
export async function* readBatches(given: string, reading = new ImportState()): AsyncGenerator<AgentEvent[]> {
  const path = resolve(given);
  try {
    const file = await stat(path);
    if (file.isFile()) yield* readFile(path, file.size, reading);
    else if (isStorageTree(path)) yield* readStorageTree(path, reading);
    else throw new NotATranscript(path, file.isDirectory() ? 'a folder that cannot be listed' : 'not a regular file');
  } catch (error) {
    throw codeOf(error) === undefined ? error : new NotATranscript(path, `cannot be read (${messageOf(error)})`);
  }
}

/** A transcript's events in order. Files read with one `reading` do not repeat the history that they share. */
export async function* readTranscript(path: string, reading = new ImportState()): AsyncGenerator<AgentEvent> {
  for await (const events of readBatches(path, reading)) yield* events;
}
