import type { Capsule } from '../../protocol/capsule.ts';
import type { CapsuleEntry, CapsuleLog } from '../capsule-log.ts';

/** One revision of a capsule's text. Rows are only ever added, and count while the log's entry has their stamp. */
export interface Stamp {
  id: string;
  textHash: string;
}

export type IsCurrent = (stamp: Stamp) => boolean;

export interface Scored extends Stamp {
  score: number;
}

/** The log's entry, unless the capsule has gone or its text has been revised since the stamp. */
export function entryAt(capsules: CapsuleLog, { id, textHash }: Stamp): CapsuleEntry | undefined {
  const entry = capsules.entries.get(id);
  return entry?.textHash === textHash ? entry : undefined;
}

export function capsuleAt(capsules: CapsuleLog, stamp: Stamp): Capsule | undefined {
  return entryAt(capsules, stamp) && capsules.get(stamp.id);
}
