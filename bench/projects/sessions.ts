import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseJson } from './files.ts';

export interface SessionFile {
  path: string;
  /** What the labels call it: the file's name. */
  name: string;
  /** What the agent called it, and so Waymark does. */
  ids: string[];
  startMs: number;
  endMs: number;
}

/** The few fields of the agents' formats that give a time or a session's id. */
interface Entry {
  type?: string;
  timestamp?: string;
  sessionId?: string;
  payload?: { id?: string };
  info?: { time?: { created?: number } };
  messages?: Entry[];
}

function readSession(path: string): SessionFile {
  const text = readFileSync(path, 'utf8');
  const whole = parseJson<Entry>(text);
  const entries = whole
    ? [whole, ...(whole.messages ?? [])]
    : text.split('\n').flatMap((line) => parseJson<Entry>(line) ?? []);
  const times = entries
    .map(({ timestamp, info }) => info?.time?.created ?? new Date(timestamp ?? Number.NaN).getTime())
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const name = basename(path, '.jsonl');
  const ids = entries.flatMap(
    ({ type, payload, sessionId }) => (type === 'session_meta' ? payload?.id : sessionId) ?? [],
  );
  return { path, name, ids: [...new Set([name, ...ids])], startMs: times[0] ?? 0, endMs: times.at(-1) ?? 0 };
}

/** Oldest first. A file that records no time, as Cursor's do not, has no place in that order and is left out. */
export function readSessions(folder: string): SessionFile[] {
  return readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .sort()
    .map((name) => readSession(join(folder, name)))
    .filter(({ endMs }) => endMs > 0)
    .sort((a, b) => a.startMs - b.startMs || a.endMs - b.endMs);
}
