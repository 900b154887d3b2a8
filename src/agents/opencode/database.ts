import { constants, copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Database } from 'node-sqlite3-wasm';
import { messageOf } from '../../base/errors.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import { type Fields, fields, isFields, parseJson, prose } from '../transcripts/fields.ts';
import { NotATranscript, type Reading } from '../transcripts/reading.ts';
import { sessionBatches } from './transcript.ts';

export const SQLITE_MARK = 'SQLite format 3\0';

const TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name IN ('session', 'message', 'part')";
const SESSIONS = 'SELECT id, parent_id, directory, time_created FROM session ORDER BY time_created, id';
const MESSAGES = 'SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id';
const PARTS = 'SELECT data FROM part WHERE message_id = ? ORDER BY id';

function* messagesOf(database: Database, sessionId: string, reading: Reading): Generator<Fields> {
  const parsed = ({ data }: Fields): Fields => {
    const value = parseJson(prose(data));
    if (!isFields(value)) reading.passedOver.tornLines++;
    return fields(value);
  };
  for (const row of database.all(MESSAGES, [sessionId])) {
    yield { info: { ...parsed(row), id: row.id }, parts: database.all(PARTS, [prose(row.id)]).map(parsed) };
  }
}

function* readSessions(database: Database, reading: Reading): Generator<AgentEvent[]> {
  // Without shared memory, which this build of SQLite lacks, a write-ahead log opens only in this mode.
  database.exec('PRAGMA locking_mode = exclusive');
  if (database.all(TABLES).length < 3) throw new Error("it lacks OpenCode's tables");
  for (const { id, parent_id: parentID, directory, time_created: created } of database.all(SESSIONS)) {
    const session = { id, parentID, directory, time: { created } };
    yield* sessionBatches(session, messagesOf(database, prose(id), reading), reading);
  }
}

/** Reads a copy, with its write-ahead log, because opening the original would lock it and write beside it. */
export async function* readDatabase(path: string, reading: Reading): AsyncGenerator<AgentEvent[]> {
  const { default: sqlite } = await import('node-sqlite3-wasm');
  const folder = mkdtempSync(join(tmpdir(), 'waymark-import-'));
  const removeCopy = (): void => rmSync(folder, { recursive: true, force: true });
  process.once('exit', removeCopy);
  let database: Database | undefined;
  try {
    for (const suffix of ['', '-wal']) {
      if (existsSync(path + suffix))
        copyFileSync(path + suffix, join(folder, `db${suffix}`), constants.COPYFILE_FICLONE);
    }
    database = new sqlite.Database(join(folder, 'db'));
    yield* readSessions(database, reading);
    reading.bytesRead += statSync(path).size;
  } catch (error) {
    throw new NotATranscript(path, `not readable as OpenCode's database: ${messageOf(error)}`);
  } finally {
    database?.close();
    process.off('exit', removeCopy);
    removeCopy();
  }
}
