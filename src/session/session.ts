import type { Logger } from 'pino';
import { hash } from '../base/hash.ts';
import type { EventBody, JournalEvent, SessionRef, WordsRead } from '../protocol/journal.ts';
import type { Finding, Note } from '../protocol/verdict.ts';
import { readHead } from '../store/checkout.ts';
import { covers, type ForgottenSpan } from '../store/forgotten.ts';
import type { EventContext, Judge, Watcher } from './feature.ts';
import { Ledger } from './ledger.ts';
import type { SessionModel } from './model.ts';
import type { PlainEvent, PreparedEvent, ReportedTurn } from './prepare.ts';

export type Arrival = Omit<EventContext, 'event'> & {
  /** Set for history that came through a hook, and not from a transcript. */
  isSpooled?: boolean;
};

/** A note with the id under which it was journaled. */
export type GivenNote = Note & { id: string };

export interface SessionParts {
  ref: SessionRef;
  model: SessionModel;
  judge: Judge;
  watchers: Watcher[];
  log: Pick<Logger, 'error'>;
  forgotten?: ForgottenSpan[];
}

/** The events whose answer reaches the agent. */
const ANSWERED = new Set<JournalEvent['type']>(['session-start', 'prompt', 'before-tool', 'tool', 'stop']);

/** One agent session in memory. It touches no file: its owner replays the journal into it and writes what is new. */
export class Session {
  /** What this object has accepted as new, as opposed to replayed or revised. */
  readonly added = { sessions: 0, turns: 0, toolCalls: 0 };
  private readonly ledger: Ledger;
  private readonly watchers: Watcher[];
  private unwritten: JournalEvent[] = [];
  private seq = 0;
  private lastLiveTsMs = Number.NEGATIVE_INFINITY;

  constructor(private readonly parts: SessionParts) {
    this.ledger = new Ledger(parts.forgotten?.flatMap(({ eventIds }) => eventIds));
    this.watchers = [parts.judge, ...parts.watchers];
  }

  /** Brings the state up to date with an event that the model has just seen. */
  observe(event: JournalEvent): void {
    this.seq = event.seq;
    if (event.live && event.type !== 'turn') this.lastLiveTsMs = event.tsMs;
    this.ledger.observe(event);
    for (const watcher of this.watchers) this.safely(() => watcher.observe?.(event));
  }

  foresee(text: string): void {
    for (const watcher of this.watchers) this.safely(() => watcher.foresee?.(text));
  }

  /** Takes an event, unless the session already holds it, and returns what is to be said of it. */
  async accept(event: PreparedEvent, at: Arrival): Promise<GivenNote | null> {
    if (this.parts.forgotten?.some((span) => covers(span, event, at.origin))) return null;
    if (event.type === 'turn') return this.acceptTurn(event, at);
    if (event.type === 'prompt' && (event.text === '' || event.agentId !== undefined)) return null;
    const isHeard = at.origin !== 'history';
    if (event.type === 'before-tool') return this.consider({ ...event, seq: this.seq }, at, isHeard);
    return this.acceptPlain(event, at, isHeard);
  }

  /** Records the turn in progress from what has been seen of it. */
  async closeTurn(at: Arrival, evenIfEmpty = true): Promise<void> {
    const turn = this.parts.model.unrecorded(evenIfEmpty);
    if (turn) await this.acceptTurn(turn, { ...at, reading: undefined });
  }

  /** The events that the journal lacks. Each is handed over once. */
  takeUnwritten(): JournalEvent[] {
    const events = this.unwritten;
    this.unwritten = [];
    return events;
  }

  private async acceptPlain(event: PlainEvent, at: Arrival, isHeard: boolean): Promise<GivenNote | null> {
    const novelty = this.ledger.novelty(event, at.origin, at.isSpooled);
    if (novelty.is === 'twin')
      this.record({ type: 'identified', id: novelty.id, print: novelty.print, tsMs: event.tsMs }, at);
    if (novelty.is !== 'new') return null;
    const endsTurn = event.type === 'prompt' || (event.type === 'session-end' && event.agentId === undefined);
    if (endsTurn && !this.isLate(event, at)) await this.closeTurn(at, event.type === 'session-end');
    if (event.type === 'tool') this.added.toolCalls++;
    const read = this.read(event, at);
    return this.consider(this.record(read ? { ...event, ...(await read) } : event, at), at, isHeard);
  }

  private read(event: PreparedEvent, at: Arrival): Promise<WordsRead | undefined> | undefined {
    if (this.isLate(event, at)) return undefined;
    return this.safely(() => this.parts.judge.read(event, at.origin))?.catch((error) => this.report(error));
  }

  private async acceptTurn(turn: ReportedTurn, at: Arrival): Promise<null> {
    for (const call of this.parts.model.unseenCalls(turn, at.origin)) {
      await this.acceptPlain({ type: 'tool', call, tsMs: turn.tsMs, agentId: turn.agentId }, at, false);
    }
    if (turn.userText === '' && turn.assistantText === '') return null;
    const assembled = this.parts.model.assemble(turn, at.origin, at.origin === 'live' ? readHead(at.root) : {});
    if (!assembled) return null;
    const { record, tsMs } = assembled;
    if (this.added.turns === 0 && !this.parts.model.hasRecords) this.added.sessions++;
    if (!this.parts.model.isRecorded(record.turnKey) && !this.parts.model.isRecorded(record.replacesKey ?? ''))
      this.added.turns++;
    const unjudged = { type: 'turn', ...record, failureMode: 'none', tsMs, agentId: turn.agentId } as const;
    await this.consider(
      this.record({ ...unjudged, ...(await this.read(turn, at)), failureSignals: [] }, at),
      at,
      false,
    );
    return null;
  }

  private record(body: EventBody & Pick<JournalEvent, 'tsMs' | 'agentId'>, at: Arrival): JournalEvent {
    const event: JournalEvent = { seq: this.seq + 1, ...body };
    if (at.origin === 'live') event.live = true;
    if (at.isSpooled) event.spooled = true;
    if (this.isLate(body, at)) event.late = true;
    this.unwritten.push(event);
    this.parts.model.observe(event);
    if (event.type === 'turn')
      Object.assign(
        event,
        this.safely(() => this.parts.judge.assess(event)),
      );
    this.observe(event);
    return event;
  }

  /** Lets the watchers react, and records the note that the judge makes of their findings. */
  private async consider(event: JournalEvent, at: Arrival, isHeard: boolean): Promise<GivenNote | null> {
    const context: EventContext = {
      ...at,
      event,
      origin: ANSWERED.has(event.type) && !isHeard ? 'history' : at.origin,
    };
    const findings: Finding[] = [];
    for (const watcher of this.watchers) {
      const found = this.safely(() => watcher.react?.(context)) ?? [];
      findings.push(...(Array.isArray(found) ? found : ((await found.catch((error) => this.report(error))) ?? [])));
    }
    if (!ANSWERED.has(event.type) || event.late) return null;
    const note = this.safely(() => this.parts.judge.choose(findings, context));
    if (!note) return null;
    const { tsMs, agentId } = event;
    const id = hash(this.parts.ref.agentKind, this.parts.ref.agentSessionId, this.seq, tsMs);
    const recorded = this.record({ type: 'note', id, note, delivered: isHeard, tsMs, agentId }, at);
    await this.consider(recorded, { ...at, origin: context.origin }, false);
    return { ...note, id };
  }

  private isLate({ tsMs }: { tsMs: number }, { origin }: Arrival): boolean {
    return origin === 'history' && tsMs < this.lastLiveTsMs;
  }

  /** A fault in one watcher must not cost the event, nor what the others have to say. */
  private safely<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      return this.report(error);
    }
  }

  private report(error: unknown): undefined {
    this.parts.log.error({ err: error, ...this.parts.ref }, 'a watcher failed');
  }
}
