import { LRUCache } from 'lru-cache';
import { hash } from '../../base/hash.ts';
import { clip } from '../../base/text.ts';
import type { AgentEvent, AgentEventOf } from '../../protocol/events.ts';
import type { Usage } from '../../protocol/usage.ts';
import { humanText } from '../../text/human-text.ts';
import { plan, withEvidence } from './evidence.ts';
import { fitted, TEXT_LIMIT } from './fit.ts';
import type { Format } from './format.ts';
import { type JobCall, Jobs } from './jobs.ts';
import { OpenCalls } from './open-calls.ts';
import { Outbox } from './outbox.ts';
import { type FiledAt, placeOf, usableFolder } from './place.ts';
import type { ImportState } from './reading.ts';
import { TurnDraft } from './turn-draft.ts';

type Envelope = Pick<
  AgentEvent,
  'directory' | 'agentKind' | 'agentSessionId' | 'agentId' | 'tsMs' | 'workedIn' | 'remote'
>;

/** Nobody goes back further than this many turns, or this many entries. */
const REWINDABLE = { turns: 100, entries: 20_000 };

export interface Prompt {
  text: string;
  /** The id that the client's hooks give the turn. Prompts typed while the agent works can share one. */
  turnId?: string | undefined;
  /** The id of the prompt's own entry. */
  entryId?: string | undefined;
  sourcePointer: string;
}

/** Turns what a transcript says happened into events. Every agent's reader speaks to one of these. */
export class Conversation {
  readonly outbox = new Outbox();
  readonly calls: OpenCalls;
  branch: string | undefined;
  remote: string | undefined;
  /** The sub-agent that the current entry belongs to. */
  agentId: string | undefined;
  tsMs = 0;
  /** The number of the latest turn, from 1. Rewound turns count. */
  turnNumber = 0;
  /** For a reader to note the turn that an entry follows, where a rewind names an entry. */
  readonly marks = new LRUCache<string, number>({ maxSize: REWINDABLE.entries, sizeCalculation: () => 1 });
  private earlier: { number: number; turn: TurnDraft }[] = [];
  private readonly jobs = new Jobs();
  private place: FiledAt | undefined;
  /** The folder in which the transcript says that the session began, and the one that it is in now. */
  private folders: { first: string; current: string } | undefined;
  private turn: TurnDraft | undefined;
  private turnId: string | undefined;
  private compaction: AgentEventOf<'session-start'> | undefined;
  private lastEventMs = 0;
  private replyMs = 0;
  private made = { tsMs: 0, count: 0 };

  constructor(
    private readonly format: Pick<Format, 'agentKind' | 'toolCall'>,
    /** Changed only through `enter`. */
    public sessionId: string,
    readonly reading: ImportState,
  ) {
    this.calls = new OpenCalls(this, format.toolCall);
  }

  get agentKind(): string {
    return this.format.agentKind;
  }

  get isPlaced(): boolean {
    return this.place !== undefined;
  }

  /** A session stays in the folder where it began, wherever the agent and its sub-agents go from there. */
  enter(sessionId = this.sessionId, folder?: unknown): void {
    if (sessionId !== this.sessionId) {
      this.closeTurn();
      this.earlier = [];
      this.sessionId = sessionId;
      this.place = undefined;
      this.folders = undefined;
    }
    const named = usableFolder(folder);
    const current = named && placeOf(named, undefined).directory;
    if (this.folders && current) this.folders.current = current;
    if (this.place) return;
    const recorded = this.reading.directories.get(sessionId) ?? named;
    if (recorded === undefined) return;
    this.reading.directories.set(sessionId, recorded);
    this.place = placeOf(recorded, this.reading.options.workspace);
    const first = placeOf(recorded, undefined).directory;
    this.folders = { first, current: current ?? first };
  }

  /** False for an entry that its session repeats, or that a fork copied. A fork's copies come before its own turns. */
  isNew(entry: string): boolean {
    const earlier = this.reading.meet(entry, this.sessionId);
    return earlier === undefined || (earlier !== this.sessionId && this.turn !== undefined);
  }

  /** An entry without a time has that of the one before it. */
  at(tsMs: number | undefined): void {
    this.tsMs = tsMs ?? this.tsMs;
  }

  /** An id for something that has none, the same wherever the reading of the file began. */
  makeId(): string {
    this.made = { tsMs: this.tsMs, count: this.made.tsMs === this.tsMs ? this.made.count + 1 : 0 };
    return hash(this.agentId, this.tsMs, this.made.count);
  }

  /** Opens a turn if a person wrote the prompt. Work after any other prompt stays with the open turn. */
  prompt({ text: written, turnId, entryId, sourcePointer }: Prompt): void {
    if (this.agentId) return;
    const text = clip(humanText(written), TEXT_LIMIT);
    if (!text) return void this.stop();
    const { beginnings } = this.reading;
    if (this.format.agentKind !== 'unlost' && !beginnings.has(this.sessionId))
      beginnings.set(this.sessionId, this.tsMs);
    this.calls.abandonOwn();
    this.closeTurn();
    const turnKey = (turnId === this.turnId ? undefined : turnId) ?? entryId ?? hash(this.tsMs, text);
    const envelope = this.envelope();
    const details = { turnKey, sourcePointer, branch: this.branch };
    this.turnId = turnId;
    this.turn = new TurnDraft({ ...envelope, ...details, type: 'turn', userText: text, assistantText: '' });
    this.earlier = [...this.earlier.slice(1 - REWINDABLE.turns), { number: ++this.turnNumber, turn: this.turn }];
    this.emit({ ...envelope, type: 'prompt', text, turnKey });
  }

  /** The user went back to the end of that turn. Each later one is reported again, as rewound. */
  rewindTo(turnNumber = Number.POSITIVE_INFINITY): void {
    this.rewindBy(this.earlier.filter(({ number }) => number > turnNumber).length);
  }

  rewindBy(count: number): void {
    if (count <= 0 || this.agentId) return;
    this.calls.abandonOwn();
    const undone = this.earlier.splice(-count);
    for (const { turn } of undone) turn.rewind();
    for (const { turn } of undone) if (turn !== this.turn) this.outbox.add(turn.event());
    this.closeTurn();
  }

  /** Words that the user added to the open turn without starting another. */
  interject(written: string): void {
    const text = humanText(written);
    if (text) this.ownTurn()?.hear(text, this.envelope());
  }

  say(text: string, mayBeFinal = true): void {
    if (this.agentId || !text.trim()) return;
    this.turn?.say(text.trim(), mayBeFinal, this.envelope());
    this.replyMs = this.tsMs;
  }

  /** What the agent last said was no final reply: it went on to a tool, or was cut off. */
  unfinished(): void {
    const turn = this.ownTurn();
    if (turn) turn.reply = '';
  }

  tool(given: JobCall): void {
    const call = this.jobs.resolve(given);
    if (call) this.emit({ ...this.envelope(), type: 'tool', call: fitted(call, this.where()) });
  }

  request(id: string, usage: Usage): void {
    this.ownTurn()?.spend(id, usage);
    this.emit({ ...this.envelope(), type: 'request', id, usage });
  }

  /** What the client says that a model's requests have cost since a time. */
  priced(modelId: string, cost: number, costSinceMs: number): void {
    const id = hash(modelId, cost, costSinceMs);
    this.emit({ ...this.envelope(), agentId: undefined, type: 'request', id, usage: { modelId, cost, costSinceMs } });
  }

  touch(paths: string[]): void {
    for (const path of paths) this.ownTurn()?.touch(this.where().rebase(path));
  }

  compacted(): void {
    if (this.agentId) return;
    this.stop();
    this.compaction = { ...this.envelope(), type: 'session-start', reason: 'compact' };
    this.emit(this.compaction);
  }

  /** The summary of the compaction just before, whose event is still in the outbox. */
  summarised(summary: string): void {
    if (this.compaction && !this.agentId && summary) this.compaction.summary ??= clip(summary, TEXT_LIMIT);
  }

  /** A plan that the user approved with a prompt, and not through a tool. */
  approved(written: string): void {
    if (written) this.tool(withEvidence({ name: 'plan', kind: 'other', id: this.makeId(), output: '' }, plan(written)));
  }

  /** The agent handed back control. A turn stops again if a hook or a notification sends it on. */
  stop(): void {
    const stop = this.stopEvent();
    if (!this.turn || !stop) return;
    this.emit(stop);
    this.turn.hasStopped = true;
    this.turn.reply = '';
  }

  /** The events that would close the open turn as it now stands. */
  closingEvents(): AgentEvent[] {
    return [this.stopEvent(), this.turn?.event()].filter((event) => event !== undefined);
  }

  /** The transcript is over: all the events that are left. */
  end(): AgentEvent[] {
    this.calls.abandonStale();
    this.closeTurn();
    return this.outbox.takeAll();
  }

  private closeTurn(): void {
    for (const event of this.closingEvents()) this.outbox.add(event);
    this.turn = undefined;
  }

  private stopEvent(): AgentEvent | undefined {
    if (!this.turn?.reply) return undefined;
    const tsMs = Math.max(this.replyMs, this.lastEventMs);
    return { ...this.envelope(), agentId: undefined, tsMs, type: 'stop', assistantText: this.turn.reply };
  }

  private ownTurn(): TurnDraft | undefined {
    return this.agentId ? undefined : this.turn;
  }

  private where(): FiledAt {
    const { workspace, fallbackDirectory } = this.reading.options;
    return this.place ?? placeOf(fallbackDirectory ?? `/unknown/${this.format.agentKind}`, workspace);
  }

  private envelope(): Envelope {
    const { agentId, tsMs } = this;
    const { directory } = this.where();
    const folders = [...new Set(Object.values(this.folders ?? {}))];
    return {
      directory,
      ...(folders.some((folder) => folder !== directory) && { workedIn: folders }),
      ...(this.remote && { remote: this.remote }),
      agentKind: this.format.agentKind,
      agentSessionId: this.sessionId,
      agentId,
      tsMs,
    };
  }

  private emit(event: AgentEvent): void {
    this.lastEventMs = event.tsMs;
    this.outbox.add(event);
  }
}
