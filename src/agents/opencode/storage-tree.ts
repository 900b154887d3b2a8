import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readText } from '../../base/files.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import { type Fields, fields, identifier, isFields, parseJson, time } from '../transcripts/fields.ts';
import { children } from '../transcripts/folders.ts';
import type { ImportState } from '../transcripts/reading.ts';
import { sessionBatches } from './transcript.ts';

/** Before its database, OpenCode kept a JSON file for each session, message and part, in these three folders. */
export function isStorageTree(folder: string): boolean {
  return ['session', 'message', 'part'].every((name) => existsSync(join(folder, name)));
}

function recordsIn(folder: string, reading: ImportState): Fields[] {
  const records = children(folder)
    .filter((path) => path.endsWith('.json'))
    .map((path) => parseJson(readText(path)));
  reading.passedOver.tornLines += records.filter((record) => !isFields(record)).length;
  return records.filter(isFields);
}

function oldestFirst(records: Fields[]): Fields[] {
  const created = (record: Fields): number => time(fields(record.time).created) ?? 0;
  return records.sort((a, b) => created(a) - created(b));
}

export function* readStorageTree(root: string, reading: ImportState): Generator<AgentEvent[]> {
  const under = (kind: string, { id }: Fields): Fields[] =>
    recordsIn(join(root, kind, basename(identifier(id) ?? 'unknown')), reading);
  // The earliest layout has no folder for each message's parts.
  const looseParts = recordsIn(join(root, 'part'), reading);

  function* messagesOf(session: Fields): Generator<Fields> {
    for (const info of oldestFirst(under('message', session))) {
      yield { info, parts: [...under('part', info), ...looseParts.filter((part) => part.messageID === info.id)] };
    }
  }

  const sessions = children(join(root, 'session')).flatMap((project) => recordsIn(project, reading));
  for (const session of oldestFirst(sessions)) yield* sessionBatches(session, messagesOf(session), reading);
}
