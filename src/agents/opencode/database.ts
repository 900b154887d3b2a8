import { constants, copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Database } from 'node-sqlite3-wasm';
import { messageOf } from '../../base/errors.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import { type Fields, fields, isFields, parseJson, prose } from '../transcripts/fields.ts';
import { type ImportState, NotATranscript } from '../transcripts/reading.ts';
import { sessionBatches } from './transcript.ts';

export const SQLITE_MARK = 'SQLite format 3\0';

const TABLES = "SELECT name FROM sqlite_master WHERE type = 'table'";
const MESSAGES = 'SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id';
const PARTS = 'SELECT data FROM part WHERE message_id = ? ORDER BY id';
const MESSAGES_2 = 'SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq';

interface Layout {
  /** That of the sessions, that of their messages, and any others. */
  tables: [string, string, ...string[]];
  messages(database: Database, sessionId: string, parsed: (row: Fields) => Fields): Generator<Fields>;
}

/** Versions 1 and 2. An upgrade copies the sessions of the first into the tables of the second, and keeps both. */
const LAYOUTS: Layout[] = [
  {
    tables: ['session', 'message', 'part'],
    *messages(database, sessionId, parsed) {
      for (const row of database.all(MESSAGES, [sessionId]))
        yield { info: { ...parsed(row), id: row.id }, parts: database.all(PARTS, [prose(row.id)]).map(parsed) };
    },
  },
  {
    tables: ['session_v2', 'session_message'],
    *messages(database, sessionId, parsed) {
      for (const row of database.all(MESSAGES_2, [sessionId])) yield { ...parsed(row), id: row.id, type: row.type };
    },
  },
];

/** Oldest first. A session that both versions hold is read from the one that went on with it. */
function sessionsIn(database: Database): { row: Fields; layout: Layout }[] {
  const present = new Set(database.all(TABLES).map(({ name }) => name));
  const layouts = LAYOUTS.filter(({ tables }) => tables.every((table) => present.has(table)));
  if (layouts.length === 0) throw new Error("it lacks OpenCode's tables");
  const found = layouts.flatMap((layout) => {
    const [sessions, messages] = layout.tables;
    const latest = `SELECT max(time_created) FROM ${messages} WHERE session_id = s.id`;
    return database
      .all(`SELECT *, (${latest}) AS latest FROM ${sessions} s ORDER BY id`)
      .map((row) => ({ row, layout }));
  });
  found.sort((a, b) => Number(a.row.latest) - Number(b.row.latest));
  const sessions = new Map(found.map((session) => [session.row.id, session]));
  return [...sessions.values()].sort((a, b) => Number(a.row.time_created) - Number(b.row.time_created));
}

function* readSessions(database: Database, reading: ImportState): Generator<AgentEvent[]> {
  const parsed = ({ data }: Fields): Fields => {
    const value = parseJson(prose(data));
    if (!isFields(value)) reading.passedOver.tornLines++;
    return fields(value);
  };
  // Without shared memory, which this build of SQLite lacks, a write-ahead log opens only in this mode.
  database.exec('PRAGMA locking_mode = exclusive');
  for (const { row, layout } of sessionsIn(database)) {
    const { id, parent_id: parentID, directory, time_created: created } = row;
    const session = { id, parentID, directory, time: { created }, revert: parseJson(prose(row.revert)) };
    yield* sessionBatches(session, layout.messages(database, prose(id), parsed), reading);
  }
}

/** Reads a copy, with its write-ahead log, because opening the original would lock it and write beside it. */
export async function* readDatabase(path: string, reading: ImportState): AsyncGenerator<AgentEvent[]> {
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
