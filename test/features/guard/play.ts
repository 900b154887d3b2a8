import { expect } from 'vitest';
import type { FixRecord } from '../../../src/features/guard/api.ts';
import { pastFixes } from '../../../src/features/guard/fix-memory.ts';
import { SessionGuard } from '../../../src/features/guard/session-guard.ts';
import { Reader } from '../../../src/inference/reader.ts';
import type { VoicedText } from '../../../src/inference/types.ts';
import type { AgentEvent } from '../../../src/protocol/events.ts';
import type { JournalEvent } from '../../../src/protocol/journal.ts';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import type { Cause, Finding, Note, NoteRecord } from '../../../src/protocol/verdict.ts';
import { SessionModel } from '../../../src/session/model.ts';
import { prepare } from '../../../src/session/prepare.ts';
import { Session } from '../../../src/session/session.ts';
import { NOTE_LIMIT } from '../../../src/text/note-text.ts';

export const ROOT = '/project';
export const TOTAL_ERROR = 'TypeError: cart.total is not a function';

export const edit = (path: string, oldText: string, newText: string): ToolCall => ({
  name: 'Edit',
  path,
  oldText,
  newText,
});
export const read = (path: string, output = `contents of ${path}`): ToolCall => ({ name: 'Read', path, output });
export const readMissing = (path: string): ToolCall => ({ ...read(path, 'File does not exist.'), isError: true });
export const shell = (command: string, output = '', exitCode = 0): ToolCall => ({
  name: 'Bash',
  command,
  output,
  exitCode,
});
export const failing = (error = TOTAL_ERROR, count = 1): ToolCall =>
  shell('npm test', `${error}\nTests: ${count} failed, 4 passed`, 1);
export const passing = (): ToolCall => shell('npm test', 'Tests: 5 passed');
export const times = <T>(count: number, make: (index: number) => T | T[]): T[] =>
  Array.from({ length: count }, (_, index) => make(index)).flat() as T[];
/** Different edits to one file, each followed by the same failure. */
export const failedFixes = (count: number, from = 0): ToolCall[] =>
  times(count, (n) => [edit('src/cart.ts', `old ${from + n}`, `fix number ${from + n}`), failing()]);

let reader: Promise<Reader> | undefined;
/** The real reader, in the test's own process. */
export const models = {
  async readPassages(passages: VoicedText[]) {
    reader ??= Reader.open();
    const opened = await reader;
    const readings = [];
    for (const { voice, text } of passages) readings.push(await opened.passage(voice, text));
    return readings;
  },
};

/** Stands in for a log, and writes nothing. */
class Unsaved<T extends { id: string }> extends Map<string, T> {
  putUnflushed(...records: T[]) {
    for (const record of records) this.set(record.id, record);
  }
}

interface Options {
  id?: string;
  files?: string[];
  contents?: Record<string, string>;
  off?: Cause[];
  fixes?: Unsaved<FixRecord>;
  startMs?: number;
}

/** A live session with the real guard, in memory. Its clock moves a second with each event. */
export class Play {
  readonly notes = new Unsaved<NoteRecord>();
  readonly fixes: Unsaved<FixRecord>;
  readonly journal: JournalEvent[] = [];
  /** What other features find in the next event. */
  others: Finding[] = [];
  tsMs: number;
  private session: Session;
  private model: SessionModel;

  constructor(private readonly options: Options = {}) {
    this.fixes = options.fixes ?? new Unsaved();
    this.tsMs = options.startMs ?? Date.UTC(2026, 2, 9, 12);
    this.session = this.open();
  }

  get ref() {
    return { agentKind: 'claude', agentSessionId: this.options.id ?? 'session' };
  }

  get lastTurn() {
    return this.journal.findLast((event) => event.type === 'turn');
  }

  /** Rebuilds the guard from the journal, as a restarted daemon does. */
  restart() {
    this.session = this.open();
    for (const event of JSON.parse(JSON.stringify(this.journal))) {
      this.model.observe(event);
      this.session.observe(event);
    }
  }

  async send(body: object, reading: object = {}) {
    this.tsMs += 1000;
    const event = prepare({ ...this.ref, directory: ROOT, tsMs: this.tsMs, ...body } as AgentEvent, ROOT);
    const note = await this.session.accept({ ...event, ...reading }, { origin: 'live', directory: ROOT, root: ROOT });
    this.journal.push(...this.session.takeUnwritten());
    if (note && note.causes[0] !== 'brief') expect(note.text.length).toBeLessThanOrEqual(NOTE_LIMIT);
    return note;
  }

  prompt(text: string, reading?: object) {
    return this.send({ type: 'prompt', text }, reading);
  }

  stop(assistantText: string) {
    return this.send({ type: 'stop', assistantText });
  }

  turn(userText: string, assistantText: string, more: object = {}) {
    return this.send({ type: 'turn', userText, assistantText, ...more });
  }

  /** Reports calls one by one, and returns the notes that they got. */
  async run(calls: ToolCall[], agentId?: string) {
    const notes: Note[] = [];
    for (const call of calls)
      notes.push(...[await this.send({ type: 'tool', call, agentId })].filter((note) => note !== null));
    return notes;
  }

  private open() {
    const { ref, notes, fixes } = this;
    const { files = [], contents = {}, off = [] } = this.options;
    this.model = new SessionModel();
    const judge = new SessionGuard(
      {
        ref,
        notes,
        fixes,
        models,
        preferences: () => ({ off, isQuieted: () => false }),
        surroundings: (_, tsMs) => ({
          files: {
            exists: (path) => files.includes(path),
            holds: (path, text) => contents[path]?.includes(text) ?? false,
            list: () => files,
          },
          pastFixes: (signature) => pastFixes([...fixes.values()], signature, ref, tsMs),
          workSince: () => [],
          capsulesOfFixes: () => [],
          capsuleOfTurn: (key) => key,
        }),
      },
      this.model,
    );
    const watchers = [
      { react: ({ event }: { event: JournalEvent }) => (event.type === 'turn' ? [] : this.others.splice(0)) },
    ];
    const error = ({ err }: { err: unknown }) => {
      throw err;
    };
    return new Session({ ref, model: this.model, judge, watchers, log: { error } as never });
  }
}

export async function notesFor(calls: ToolCall[], options?: Options) {
  return new Play(options).run(calls);
}

export const causesOf = (notes: Note[]) => notes.flatMap(({ causes }) => causes);
