import { minBy, uniq } from 'es-toolkit';
import { hash } from '../base/hash.ts';
import type { TurnAssessment } from '../protocol/evaluation.ts';
import type { Origin } from '../protocol/events.ts';
import { type JournalEvent, type JournalEventOf, MADE_UP, type RecordedTurn } from '../protocol/journal.ts';
import type { RecordedCall } from '../protocol/tool-call.ts';
import type { Head } from '../store/checkout.ts';
import { Checks } from './checks.ts';
import { callFingerprint } from './ledger.ts';
import type { ReportedTurn } from './prepare.ts';
import { type Step, toStep } from './step.ts';
import { joinWork, NO_WORK, type Work, workOf } from './work.ts';

export type AssembledTurn = Omit<RecordedTurn, keyof TurnAssessment>;

/** What a revision inherits from the version of the turn in the journal. */
type Stored = Omit<AssembledTurn, 'userText' | 'assistantText' | 'toolOutcomes' | 'evidence'> & {
  seq: number;
  digest: string;
  hasReply: boolean;
};

/** One request and all that happened for it, sub-agents' work included. It is one object however often it is reported. */
export interface Turn {
  key: string;
  tsMs: number;
  textHash: string;
  work: Work;
  /** Whether a prompt opened it. Some clients report a turn only once it is over. */
  isPrompted: boolean;
  stored?: Stored;
  /** Its prompt, calls, notes and every version of its record. Empty unless the model keeps events. */
  events: JournalEvent[];
}

function digestOf(turn: AssembledTurn): string {
  const { turnKey, userText, assistantText, touchedPaths, toolCallCount, usage, groundingNote, sourcePointer } = turn;
  const details = JSON.stringify([touchedPaths, usage, Boolean(turn.interrupted), Boolean(turn.rewound)]);
  return hash(turnKey, userText, assistantText, toolCallCount, groundingNote, sourcePointer, details);
}

function newTurn(key: string, tsMs: number, text: string, isPrompted: boolean): Turn {
  return { key, tsMs, textHash: hash(text), work: NO_WORK, isPrompted, events: [] };
}

/** Read from a transcript afterwards, so that its place in the journal says nothing of its time. */
function isOutOfPlace({ late, live, agentId }: JournalEvent): boolean {
  return late === true || (agentId !== undefined && !live);
}

/** The one fold over a session's events: which turn each belongs to, and what the checks have shown. */
export class SessionModel {
  readonly checks = new Checks();
  /** The latest call. */
  step: Step | undefined;
  /** The turn of the latest prompt or record. */
  reported: Turn | undefined;
  private readonly byKey = new Map<string, Turn>();
  /** The turn in progress. It stays so after it stops, as the agent may be sent back to it. */
  private open: { turn: Turn; userText: string; reply?: string; changed: boolean } | undefined;
  /** What happened since the last prompt or record. The next record takes it, or else the turn in progress. */
  private loose = { work: NO_WORK, events: [] as JournalEvent[] };
  private readonly outOfPlace: JournalEvent[] = [];
  private mainTsMs = 0;

  /** A session in progress keeps no events, so that its memory stays level. */
  constructor(private readonly keepsEvents = false) {}

  get current(): Turn | undefined {
    return this.open?.turn;
  }

  get hasRecords(): boolean {
    return [...this.byKey.values()].some(({ stored }) => stored);
  }

  isRecorded(key: string): boolean {
    return this.byKey.get(key)?.stored !== undefined;
  }

  observe(event: JournalEvent): void {
    if (event.type === 'turn') this.onRecord(event);
    else if (event.type === 'prompt' && event.agentId === undefined) this.onPrompt(event);
    else if (this.keepsEvents) (isOutOfPlace(event) ? this.outOfPlace : this.loose.events).push(event);
    if (event.type === 'tool') this.onCall(event);
    if (event.type === 'session-start' && event.summary)
      this.loose.work = joinWork(this.loose.work, { ...NO_WORK, evidence: [{ kind: 'summary', text: event.summary }] });
    if (event.type === 'stop' && event.agentId === undefined && this.open && !event.late)
      Object.assign(this.open, { reply: event.assistantText, changed: true });
  }

  /** Every turn in order of time, with its events. Work that no prompt or record claims is a turn of its own. */
  turns(): Turn[] {
    const turns = [...this.byKey.values()].map((turn) => ({ ...turn, events: [...turn.events] }));
    const current = turns.find(({ key }) => key === this.current?.key);
    const { events } = this.loose;
    const startsAnother = !current || (!current.isPrompted && events.some(({ type }) => type === 'tool'));
    if (!startsAnother) current.events = current.events.concat(events);
    else if (events.length > 0 || (turns.length === 0 && this.outOfPlace.length > 0))
      turns.push({ ...newTurn(MADE_UP, (events[0] ?? this.outOfPlace[0])?.tsMs ?? 0, '', false), events });
    if (this.outOfPlace.length === 0) return turns;
    turns.sort((a, b) => a.tsMs - b.tsMs);
    for (const event of this.outOfPlace)
      (turns.findLast(({ tsMs }) => tsMs <= event.tsMs) ?? turns[0])?.events.push(event);
    for (const turn of turns) turn.events.sort((a, b) => a.tsMs - b.tsMs);
    return turns;
  }

  /** The turn in progress, if the journal lacks some of it. A prompt that nothing followed counts only if `evenIfEmpty`. */
  unrecorded(evenIfEmpty: boolean): ReportedTurn | undefined {
    if (!this.open) return undefined;
    const { turn, userText, reply, changed } = this.open;
    if (!changed && (turn.stored || !evenIfEmpty)) return undefined;
    const interrupted = reply === undefined || undefined;
    const texts = { userText, assistantText: reply ?? '' };
    return { type: 'turn', tsMs: turn.tsMs, turnKey: turn.key, ...texts, interrupted, provisional: true };
  }

  /** Those of a reported turn's calls that did not already come one by one without an id. */
  unseenCalls(reported: ReportedTurn, origin: Origin): RecordedCall[] {
    const seen = [...(this.match(reported, origin)?.work.fingerprints ?? []), ...this.loose.work.fingerprints];
    return (reported.toolCalls ?? []).filter((call) => {
      const index = seen.indexOf(callFingerprint(call));
      if (index >= 0) seen.splice(index, 1);
      return index < 0;
    });
  }

  /** The record for a reported turn and its time; undefined when the journal already holds as much. */
  assemble(reported: ReportedTurn, origin: Origin, head: Head): { record: AssembledTurn; tsMs: number } | undefined {
    const turn = this.match(reported, origin);
    const stored = turn?.stored;
    // A transcript that lags behind the hooks shows a finished turn as cut short.
    if (origin !== 'live' && reported.interrupted && stored?.hasReply) return undefined;
    const isLatest = !turn || turn === this.current;
    const work = joinWork(turn?.work ?? NO_WORK, isLatest ? this.loose.work : NO_WORK);
    const turnKey = reported.turnKey ?? turn?.key ?? madeUpKey(reported);
    const headSha = head.headSha ?? stored?.headSha;
    const record: AssembledTurn = {
      turnKey,
      replacesKey: turn && turn.key !== turnKey ? turn.key : stored?.replacesKey,
      provisional: reported.provisional,
      userText: reported.userText,
      assistantText: reported.assistantText,
      touchedPaths: uniq([stored?.touchedPaths ?? [], work.touchedPaths, reported.touchedPaths ?? []].flat()),
      toolOutcomes: work.outcomes,
      toolCallCount: work.callCount,
      failingSeqs: isLatest ? this.checks.failing.map(({ seq }) => seq) : stored?.failingSeqs,
      evidence: work.evidence.length > 0 ? work.evidence : undefined,
      endTsMs: work.endTsMs,
      usage: reported.usage ?? stored?.usage,
      groundingNote: reported.groundingNote ?? stored?.groundingNote,
      sourcePointer: reported.sourcePointer ?? stored?.sourcePointer,
      interrupted: reported.interrupted,
      rewound: reported.rewound ?? stored?.rewound,
      branch: reported.branch ?? head.branch ?? stored?.branch,
      headSha,
      commitSha: work.commit !== undefined && headSha?.startsWith(work.commit) ? headSha : work.commit || undefined,
    };
    if (stored?.digest === digestOf(record)) return undefined;
    return { record, tsMs: turn && stored ? turn.tsMs : reported.tsMs };
  }

  /** By key, or else the turn nearest in time with the same prompt and no key of its own. */
  private match(reported: ReportedTurn, origin: Origin): Turn | undefined {
    const keyed = this.byKey.get(reported.turnKey ?? madeUpKey(reported));
    if (keyed) return keyed;
    const textHash = hash(reported.userText);
    const isOpenTo = ({ stored }: Turn): boolean => origin !== 'live' || !stored || stored.provisional === true;
    const distance = ({ tsMs }: Turn): number => Math.abs(tsMs - reported.tsMs);
    const candidates = [...this.byKey.values()].filter(
      (turn) => turn.textHash === textHash && turn.key.startsWith(MADE_UP) && isOpenTo(turn),
    );
    return minBy(candidates, distance);
  }

  private onPrompt(event: JournalEventOf<'prompt'>): void {
    const { turnKey, text, tsMs, seq, late } = event;
    const key = turnKey ?? MADE_UP + hash(tsMs, seq);
    const turn = this.byKey.get(key) ?? newTurn(key, tsMs, text, true);
    if (!late) {
      this.mainTsMs = tsMs;
      if (this.current) this.takeLoose(this.current);
      // What came before the first prompt, such as the brief, goes with it; work does not.
      else this.takeLoose(turn, this.loose.work.callCount === 0);
      this.open = { turn, userText: text, changed: false };
    }
    this.file(turn, event);
  }

  private onCall(event: JournalEventOf<'tool'>): void {
    const { tsMs, late, live, agentId } = event;
    this.step = toStep(event);
    if (agentId === undefined && !late) this.mainTsMs = tsMs;
    // A sub-agent's transcript is read apart from its parent's, long after the turn that it served.
    if (!late && (agentId === undefined || tsMs >= this.mainTsMs)) this.checks.observe(this.step);
    if (agentId !== undefined && !live) return;
    const holder = late ? [...this.byKey.values()].findLast((earlier) => earlier.tsMs <= tsMs) : this.loose;
    if (holder) holder.work = joinWork(holder.work, workOf(this.step));
    if (this.open && !late) this.open.changed = true;
  }

  private onRecord(event: JournalEventOf<'turn'>): void {
    const {
      turnKey: key,
      tsMs,
      userText,
      assistantText,
      toolOutcomes: _,
      evaluation: __,
      evidence: ___,
      ...rest
    } = event;
    // A client may word a prompt one way as it is sent and another in the record.
    const waiting = !event.late && !this.current?.stored ? this.current : undefined;
    const answered = [waiting?.key, key].some((name) => name?.startsWith(MADE_UP)) ? waiting : undefined;
    const known = this.byKey.get(key) ?? this.byKey.get(event.replacesKey ?? key) ?? answered;
    const turn = known ?? newTurn(key, tsMs, userText, false);
    const hasReply = assistantText !== '' && !event.interrupted;
    if (turn.key !== key) this.byKey.delete(turn.key);
    Object.assign(turn, { key, tsMs, stored: { ...rest, turnKey: key, digest: digestOf(event), hasReply } });
    if (known ? known === this.current : !event.late) {
      this.takeLoose(turn);
      this.open = { turn, userText, reply: event.interrupted ? undefined : assistantText, changed: false };
    }
    this.file(turn, event);
  }

  private file(turn: Turn, event: JournalEvent): void {
    this.byKey.set(turn.key, turn);
    this.reported = turn;
    if (this.keepsEvents) turn.events.push(event);
  }

  private takeLoose(turn: Turn, isOwn = true): void {
    const { work, events } = this.loose;
    const holder = isOwn ? turn : newTurn(MADE_UP, events[0]?.tsMs ?? 0, '', false);
    holder.work = joinWork(holder.work, work);
    holder.events = holder.events.concat(events);
    if (!isOwn && events.length > 0) this.byKey.set(holder.key, holder);
    this.loose = { work: NO_WORK, events: [] };
  }
}

function madeUpKey({ tsMs, userText, assistantText }: ReportedTurn): string {
  return MADE_UP + hash(tsMs, userText, assistantText);
}
