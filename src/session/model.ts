import { hash } from '../base/hash.ts';
import type { TurnAssessment } from '../protocol/evaluation.ts';
import type { Origin } from '../protocol/events.ts';
import { type JournalEvent, type JournalEventOf, MADE_UP, type RecordedTurn } from '../protocol/journal.ts';
import type { RecordedCall } from '../protocol/tool-call.ts';
import type { Head } from '../store/checkout.ts';
import { printOf } from './ledger.ts';
import type { ReportedTurn } from './prepare.ts';
import { joinPaths, joinWork, NO_WORK, type Work, workOf } from './work.ts';

export type AssembledTurn = Omit<RecordedTurn, keyof TurnAssessment>;

/** What a revision inherits from the version of the turn in the journal. */
type Stored = Omit<AssembledTurn, 'userText' | 'assistantText' | 'toolOutcomes'> & {
  digest: string;
  hasReply: boolean;
};

interface Draft {
  key: string;
  tsMs: number;
  textHash: string;
  work: Work;
  stored?: Stored;
}

function digestOf(turn: AssembledTurn): string {
  const { turnKey, userText, assistantText, touchedPaths, toolCallCount, usage, groundingNote, sourcePointer } = turn;
  const details = JSON.stringify([touchedPaths, usage, Boolean(turn.interrupted)]);
  return hash(turnKey, userText, assistantText, toolCallCount, groundingNote, sourcePointer, details);
}

/** Joins a session's prompts, calls and reported turns into one record per turn, however often each is reported. */
export class Turns {
  private readonly drafts = new Map<string, Draft>();
  /** The turn in progress. It stays so after it stops, as the agent may be sent back to it. */
  private current: { draft: Draft; userText: string; reply?: string; changed: boolean } | undefined;
  /** Calls since the last prompt or turn, which the next reported turn takes. */
  private loose = NO_WORK;

  get isEmpty(): boolean {
    return ![...this.drafts.values()].some(({ stored }) => stored);
  }

  has(key: string): boolean {
    return this.drafts.get(key)?.stored !== undefined;
  }

  observe(event: JournalEvent): void {
    if (event.type === 'turn') this.observeTurn(event);
    else if (event.type === 'tool') this.observeCall(event);
    else if (event.agentId !== undefined) return;
    else if (event.type === 'prompt') this.observePrompt(event);
    else if (event.type === 'stop' && this.current && !event.late) {
      Object.assign(this.current, { reply: event.assistantText, changed: true });
    }
  }

  /** The turn in progress, if the journal lacks some of it. A prompt that nothing followed counts only if `bare`. */
  unfinished(bare: boolean): ReportedTurn | undefined {
    if (!this.current) return undefined;
    const { draft, userText, reply, changed } = this.current;
    if (!changed && (draft.stored || !bare)) return undefined;
    const interrupted = reply === undefined || undefined;
    return {
      type: 'turn',
      tsMs: draft.tsMs,
      turnKey: draft.key,
      userText,
      assistantText: reply ?? '',
      interrupted,
      provisional: true,
    };
  }

  /** Those of a reported turn's calls that did not already come one by one without an id. */
  unseenCalls(turn: ReportedTurn, origin: Origin): RecordedCall[] {
    const seen = [...(this.match(turn, origin)?.work.prints ?? []), ...this.loose.prints];
    return (turn.toolCalls ?? []).filter((call) => {
      const index = seen.indexOf(printOf(call));
      if (index >= 0) seen.splice(index, 1);
      return index < 0;
    });
  }

  /** The record for a reported turn and its time; undefined when the journal already holds as much. */
  assemble(turn: ReportedTurn, origin: Origin, head: Head): { record: AssembledTurn; tsMs: number } | undefined {
    const draft = this.match(turn, origin);
    const stored = draft?.stored;
    // A transcript that lags behind the hooks shows a finished turn as cut short.
    if (origin === 'history' && turn.interrupted && stored?.hasReply) return undefined;
    const work = joinWork(draft?.work ?? NO_WORK, !draft || draft === this.current?.draft ? this.loose : NO_WORK);
    const turnKey = turn.turnKey ?? draft?.key ?? MADE_UP + hash(turn.tsMs, turn.userText, turn.assistantText);
    const headSha = head.headSha ?? stored?.headSha;
    const record: AssembledTurn = {
      turnKey,
      replacesKey: draft && draft.key !== turnKey ? draft.key : stored?.replacesKey,
      provisional: turn.provisional,
      userText: turn.userText,
      assistantText: turn.assistantText,
      touchedPaths: joinPaths(stored?.touchedPaths ?? [], work.touchedPaths, turn.touchedPaths ?? []),
      toolOutcomes: work.outcomes,
      toolCallCount: work.callCount,
      endTsMs: work.endTsMs,
      usage: turn.usage ?? stored?.usage,
      groundingNote: turn.groundingNote ?? stored?.groundingNote,
      sourcePointer: turn.sourcePointer ?? stored?.sourcePointer,
      interrupted: turn.interrupted,
      branch: turn.branch ?? head.branch ?? stored?.branch,
      headSha,
      commitSha: work.commit !== undefined && headSha?.startsWith(work.commit) ? headSha : work.commit || undefined,
    };
    return stored?.digest === digestOf(record) ? undefined : { record, tsMs: draft && stored ? draft.tsMs : turn.tsMs };
  }

  /** By key, or else the turn nearest in time with the same prompt and no key of its own. */
  private match(turn: ReportedTurn, origin: Origin): Draft | undefined {
    const keyed = this.drafts.get(turn.turnKey ?? MADE_UP + hash(turn.tsMs, turn.userText, turn.assistantText));
    if (keyed) return keyed;
    const textHash = hash(turn.userText);
    const isOpenTo = ({ stored }: Draft): boolean => origin === 'history' || !stored || stored.provisional === true;
    const distance = ({ tsMs }: Draft): number => Math.abs(tsMs - turn.tsMs);
    return [...this.drafts.values()]
      .filter((draft) => draft.textHash === textHash && draft.key.startsWith(MADE_UP) && isOpenTo(draft))
      .sort((a, b) => distance(a) - distance(b))[0];
  }

  private observePrompt({ turnKey, text, tsMs, seq, late }: JournalEventOf<'prompt'>): void {
    const key = turnKey ?? MADE_UP + hash(tsMs, seq);
    const draft = this.drafts.get(key) ?? { key, tsMs, textHash: hash(text), work: NO_WORK };
    this.drafts.set(key, draft);
    if (late) return;
    if (this.current) this.takeLoose(this.current.draft);
    this.loose = NO_WORK;
    this.current = { draft, userText: text, changed: false };
  }

  private observeCall({ call, tsMs, late, live, agentId }: JournalEventOf<'tool'>): void {
    // A sub-agent's transcript is read apart from its parent's, long after the turn that it served.
    if (agentId !== undefined && !live) return;
    if (late) {
      const draft = [...this.drafts.values()].findLast((earlier) => earlier.tsMs <= tsMs);
      if (draft) draft.work = joinWork(draft.work, workOf(call, tsMs));
      return;
    }
    this.loose = joinWork(this.loose, workOf(call, tsMs));
    if (this.current) this.current.changed = true;
  }

  private observeTurn(event: JournalEventOf<'turn'>): void {
    const { turnKey: key, tsMs, userText, assistantText, toolOutcomes: _, evaluation: __, ...rest } = event;
    const known = this.drafts.get(key) ?? this.drafts.get(event.replacesKey ?? key);
    const draft = known ?? { key, tsMs, textHash: hash(userText), work: NO_WORK };
    if (draft.key !== key) this.drafts.delete(draft.key);
    const hasReply = assistantText !== '' && !event.interrupted;
    this.drafts.set(
      key,
      Object.assign(draft, { key, tsMs, stored: { ...rest, turnKey: key, digest: digestOf(event), hasReply } }),
    );
    if (known ? known !== this.current?.draft : event.late) return;
    this.takeLoose(draft);
    this.current = { draft, userText, reply: event.interrupted ? undefined : assistantText, changed: false };
  }

  private takeLoose(draft: Draft): void {
    draft.work = joinWork(draft.work, this.loose);
    this.loose = NO_WORK;
  }
}
