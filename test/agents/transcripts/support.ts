import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { findTranscripts } from '../../../src/agents/transcripts/find.ts';
import { readTranscript } from '../../../src/agents/transcripts/read.ts';
import { ImportState } from '../../../src/agents/transcripts/reading.ts';
import { type AgentEvent, type AgentEventOf, agentEventSchema } from '../../../src/protocol/events.ts';

export const START_MS = Date.parse('2025-03-01T10:00:00Z');
export const PROJECT = '/home/dev/shop';

export function jsonl(entries: unknown[]): string {
  return entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
}

/** A folder of the given files, removed when the test ends. */
export function folderOf(files: Record<string, string | Uint8Array>): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'waymark-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function fileOf(content: string | Uint8Array, name = 'session.jsonl'): string {
  return join(folderOf({ [name]: content }), name);
}

/** The events of a file or folder, each checked as the daemon would check it. */
export async function eventsIn(path: string, reading = new ImportState()): Promise<AgentEvent[]> {
  const events: AgentEvent[] = [];
  for (const source of findTranscripts([path])) {
    for await (const event of readTranscript(source.path, reading)) events.push(agentEventSchema.parse(event));
  }
  return events;
}

export function only<Type extends AgentEvent['type']>(type: Type, events: AgentEvent[]): AgentEventOf<Type>[] {
  return events.filter((event): event is AgentEventOf<Type> => event.type === type);
}

export function types(events: AgentEvent[]): string {
  return events.map(({ type }) => type).join(' ');
}

/** Gives entries an id under `idName` and a time, a second apart. What an entry already has stays. */
export function stamped(entries: object[], idName: string, shared: object = {}): object[] {
  return entries.map((entry, index) => ({
    [idName]: `entry-${index}`,
    timestamp: new Date(START_MS + index * 1000).toISOString(),
    ...shared,
    ...entry,
  }));
}

/** The prompts of the turns that were reported as rewound. */
export function rewoundIn(events: AgentEvent[]): string[] {
  return only('turn', events).flatMap(({ rewound, userText }) => (rewound ? userText : []));
}
