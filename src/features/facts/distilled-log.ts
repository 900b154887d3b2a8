import { groupBy } from 'es-toolkit';
import type { SessionRef } from '../../protocol/journal.ts';
import { defineLog, type Stretch } from '../../store/define-log.ts';
import { CLOCK_SLACK_MS } from '../../store/forgotten.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { FactKind, FactSource } from './api.ts';

/** One change to the facts that an LLM made of a session, with its quotations checked. */
export interface Distilled extends SessionRef {
  id: string;
  /** That of its latest quotation. */
  tsMs: number;
  /** `merge` words the target anew, `replace` overturns it, and `retract` ends it with nothing in its place. */
  action: 'add' | 'merge' | 'replace' | 'retract';
  targetIds: string[];
  kind: FactKind;
  text: string;
  reason?: string;
  paths: string[];
  /** Requests that would need it. */
  tasks: string[];
  /** Whether every session needs it, whatever its task. */
  isGeneral: boolean;
  sources: FactSource[];
  /** The capsules and facts that the model saw and that its words may draw on, beside those that it quotes. */
  drawsOn: string[];
}

/** It is a source, like the journal: facts are derived from it again at no cost. */
export const distilledLog = defineLog<Distilled>({
  name: 'distilled',
  noun: 'distilled fact',
  sources: ({ sources, drawsOn }) => ({ ids: [...sources.map(({ capsuleId }) => capsuleId), ...drawsOn] }),
  text: ({ text }) => text,
});

/** One request to the LLM that was paid for. */
export interface Receipt {
  id: string;
  tsMs: number;
  tokens: number;
  /** Absent for a consolidation. */
  read?: Stretch & {
    turnIds: string[];
    /** The last of those turns, if it had no reply yet. */
    unansweredId?: string;
    /** What those turns had cost the user's agent. */
    tokens: number;
  };
  /** No usable answer came, so nothing counts as read. */
  failed?: true;
  /** The changes to the facts that passed the checks, and those that did not. */
  kept: number;
  dropped: number;
}

/** It holds no text. It has no limit and outlasts what is forgotten, so that no turn is paid for twice. */
export const receiptsLog = defineLog<Receipt>({ name: 'distill-receipts', noun: 'receipt', sources: () => ({}) });

/** What the answered requests among these have read. */
export function readsIn(receipts: Receipt[]): NonNullable<Receipt['read']>[] {
  return receipts.flatMap(({ read, failed }) => (read && !failed ? read : []));
}

/** Tells whether the LLM has read a turn. It goes by time, since a turn gets a new id when its transcript is read. */
export function wasDistilled(workspace: Workspace): (turn: Partial<SessionRef> & { tsMs: number }) => boolean {
  const reads = readsIn(receiptsLog.of(workspace).all());
  const bySession = new Map(Object.entries(groupBy(reads, ({ agentSessionId }) => ` ${agentSessionId}`)));
  return ({ agentSessionId, tsMs }) =>
    bySession
      .get(` ${agentSessionId}`)
      ?.some((read) => tsMs >= read.fromTsMs - CLOCK_SLACK_MS && tsMs <= read.toTsMs) === true;
}
