import { mapValues, pick, round } from 'es-toolkit';
import type { PassageReading } from '../../inference/types.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import { defineLog } from '../../store/define-log.ts';
import type { Remark } from './remarks.ts';
import type { Revision } from './revisions.ts';

const CHANCES = ['durable', 'lasting', 'dependent', 'reversal', 'quoted', 'constraint'] as const;

export type KeptReading = Pick<PassageReading, 'kind' | (typeof CHANCES)[number]>;

/** What facts need of a reading, with no more digits than they can use. */
export function keptOf(reading: PassageReading): KeptReading {
  return { kind: reading.kind, ...mapValues(pick(reading, CHANCES), (chance) => round(chance, 3)) };
}

/** A remark that may be worth remembering, with what the models made of it. */
export interface ReadRemark extends Remark, KeptReading {
  /** The same for the same words, wherever they are said. */
  id: string;
  /** Its keywords, between spaces. */
  terms: string;
  /** The files that it names. */
  paths: string[];
  vector?: string;
  /** The remarks close to it in meaning that were read before it, each with its cosine. */
  near?: Record<string, number>;
}

/** What the reader found in one capsule, or in one fact that was entered or distilled. */
export interface ReadSource extends Partial<SessionRef> {
  id: string;
  /** Changes with its text, and with the code and the reader that read it. */
  stamp: string;
  /** Absent while it has no vectors. */
  encoderId?: string;
  tsMs: number;
  remarks: ReadRemark[];
  /** The files that its turn or commit changed. */
  touched: string[];
  /** Those of its files that the project had at the time, and whose absence therefore means something. */
  known: string[];
  /** The vectors of the requests that led to it, or that would need it. */
  cues: string[];
  /** What its turn changed in memory files. */
  revisions?: Revision[];
  /** Its prompt calls earlier work wrong. */
  pushback?: boolean;
}

export const readLog = defineLog<ReadSource>({
  name: 'cache/remarks',
  noun: 'remark',
  sources: ({ id }) => ({ ids: [id] }),
});
