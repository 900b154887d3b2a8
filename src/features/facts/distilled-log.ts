import type { SessionRef } from '../../protocol/journal.ts';
import { defineLog } from '../../store/define-log.ts';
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
