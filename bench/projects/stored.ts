import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Build } from './build.ts';
import { BenchError, parseJson } from './files.ts';

// These types repeat documented fields instead of importing them, because the build measured may be any release.

export interface Note {
  agentSessionId: string;
  tsMs: number;
  causes: string[];
}

export interface Capsule {
  source: string;
  tsMs: number;
  agentSessionId?: string;
  pushback?: boolean;
  userEmotion?: { label: string };
}

export interface Fact {
  text: string;
  reason?: string;
  status: 'suggested' | 'standing' | 'confirmed' | 'retired';
}

export interface Call {
  id: string;
  agentSessionId?: string;
  result: 'passed' | 'failed' | 'unknown';
}

/** What a replay left in its home. */
export interface Stored {
  /** Oldest first. */
  notes: Note[];
  turns: Capsule[];
  calls: Call[];
  /** Absent when the build has no `facts` command. */
  facts?: Fact[];
}

interface JournalLine {
  type?: string;
  agentSessionId?: string;
  call?: { id?: string; check?: { passed?: unknown } };
}

/** The most that the methods `notes` and `export` give at once. */
const MOST_NOTES = 10_000;
const PAGE = 200;

async function readTurns(build: Build): Promise<Capsule[]> {
  const capsules: Capsule[] = [];
  for (;;) {
    const page = await build.request<Capsule[]>('export', { offset: capsules.length, limit: PAGE });
    if (page.length === 0) return capsules.filter(({ source }) => source === 'turn');
    capsules.push(...page);
  }
}

function callsIn(journal: string): Call[] {
  const bytes = readFileSync(journal);
  const text = (journal.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString();
  const lines = text.split('\n').flatMap((line) => parseJson<JournalLine>(line) ?? []);
  const agentSessionId = lines[0]?.agentSessionId;
  return lines.flatMap(({ type, call }): Call[] => {
    if (type !== 'tool' || !call?.id) return [];
    const passed = call.check?.passed;
    return [
      { id: call.id, agentSessionId, result: passed === true ? 'passed' : passed === false ? 'failed' : 'unknown' },
    ];
  });
}

function readCalls(home: string): Call[] {
  const workspaces = join(home, 'workspaces');
  return readdirSync(workspaces, { recursive: true, encoding: 'utf8' })
    .filter((path) => /[\\/]journal[\\/].*\.jsonl(?:\.gz)?$/.test(path))
    .sort()
    .flatMap((path) => callsIn(join(workspaces, path)));
}

async function readFacts(build: Build): Promise<Fact[] | undefined> {
  if (!/^\s+facts\b/m.test(await build.run('--help'))) return undefined;
  // Each status is asked for by name, so that the scores do not depend on what the plain list leaves out.
  const facts: Fact[] = [];
  for (const status of ['confirmed', 'standing', 'suggested', 'retired']) {
    facts.push(...(JSON.parse(await build.run('facts', '--status', status, '--json')) as Fact[]));
  }
  return facts;
}

export async function readStored(build: Build): Promise<Stored> {
  const notes = await build.request<Note[]>('notes', { limit: MOST_NOTES });
  if (notes.length === MOST_NOTES) throw new BenchError(`The replay gave more notes than \`notes\` can list.`);
  return {
    notes: notes.reverse(),
    turns: await readTurns(build),
    calls: readCalls(build.home),
    facts: await readFacts(build),
  };
}
