import { cpSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { type Build, type Installation, withBuild } from './build.ts';
import { BenchError } from './files.ts';
import type { Task } from './labels.ts';

export const WAYS = ['brief', 'prompt', 'file'] as const;
export type Way = (typeof WAYS)[number];

/** What a fresh session was told for a task, and what `query` prints for it. */
export interface Probe {
  id: string;
  task: string;
  notes: { way: Way; text: string; causes: string[] }[];
  query: string;
}

interface Verdict {
  note: string | null;
  causes: string[];
  emotion?: object | null;
}

/** No real agent's name, so that nothing is left out as being in that agent's own memory. */
const AGENT = 'bench';
/** The next day: a fixed distance from the history keeps the scores from changing with the calendar. */
const AFTER_LAST_SESSION_MS = 24 * 60 * 60_000;
/** On a busy machine the models can miss the prompt's deadline, which says nothing about the build. */
const TRIES = 5;
/** Sockets and locks belong to the daemon that made them. */
const NOT_COPIED = ['run', 'daemon.sock'];

export function copyHome(from: string, to: string): void {
  cpSync(from, to, { recursive: true, filter: (path) => !NOT_COPIED.includes(relative(from, path)) });
}

/** Runs the build on a copy of its home, so that nothing done there reaches the next use. */
export async function withCopy<T>(installation: Installation, use: (build: Build) => Promise<T>): Promise<T> {
  const home = mkdtempSync(join(tmpdir(), 'waymark-probe-'));
  try {
    copyHome(installation.home, home);
    return await withBuild({ ...installation, home }, async (build) => {
      await build.drain();
      return use(build);
    });
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A read, then an edit that adds an empty line. The file itself is left as it is. */
function callsOn(path: string): { call: object; output: string }[] {
  const content = statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, 'utf8') : '';
  return [
    { call: { id: 'read', name: 'Read', kind: 'read', path }, output: content },
    { call: { id: 'edit', name: 'Edit', kind: 'edit', path, oldText: '', newText: '\n' }, output: 'Edited.' },
  ];
}

/** Undefined when the prompt was answered without the models. */
async function probeOnce(build: Build, { id, task, file }: Task, endMs: number): Promise<Probe | undefined> {
  // The query comes first, while the home does not hold the task. It also loads the indexes.
  const query = await build.run('query', '--limit', '3', '--', task);
  const notes: Probe['notes'] = [];
  let sourceTsMs = endMs + AFTER_LAST_SESSION_MS;
  async function send(way: Way, method: string, params: object): Promise<Verdict> {
    sourceTsMs += 1000;
    const verdict = await build.request<Verdict>(method, {
      agentKind: AGENT,
      agentSessionId: id,
      sourceTsMs,
      ...params,
    });
    if (verdict.note) notes.push({ way, text: verdict.note, causes: verdict.causes });
    return verdict;
  }

  await send('brief', 'startSession', {});
  // A person takes a while to type, in which the work that the start set off is done.
  await build.drain();
  if (!(await send('prompt', 'checkTurn', { text: task })).emotion) return undefined;
  for (const { call, output } of file ? callsOn(join(build.checkout, file)) : []) {
    await send('file', 'checkTool', { call });
    await send('file', 'recordTool', { call: { ...call, output } });
  }
  return { id, task, notes, query };
}

export async function probe(installation: Installation, task: Task, endMs: number): Promise<Probe> {
  for (let tries = 0; tries < TRIES; tries++) {
    const result = await withCopy(installation, (build) => probeOnce(build, task, endMs));
    if (result) return result;
  }
  throw new BenchError(`The models missed a prompt's deadline ${TRIES} times. Run again on a quieter machine.`);
}
