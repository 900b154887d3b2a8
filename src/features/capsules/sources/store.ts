import { setImmediate as nextTick } from 'node:timers/promises';
import type { Capsule } from '../../../protocol/capsule.ts';
import type { CapsuleLog } from '../../../store/capsule-log.ts';
import type { Ingested } from '../api.ts';

/** Capsules made and written between two turns of the event loop: a few milliseconds and one fsync. */
const SLICE = 25;

export function nothingIngested(): Ingested {
  return { added: 0, updated: 0, unchanged: 0, removed: 0, skipped: [] };
}

function saysTheSame(one: Capsule, other: Capsule): boolean {
  const fields = ['assistantText', 'intent', 'decision', 'decidedBy', 'sourcePointer'] as const;
  return fields.every((field) => one[field] === other[field]);
}

/** Writes those of the capsules that are new or changed, and adds to `counts`. Forgotten ones count as unchanged. */
export async function storeChanged(log: CapsuleLog, capsules: Iterable<Capsule>, counts: Ingested): Promise<void> {
  const changed: Capsule[] = [];
  let seen = 0;
  for (const capsule of capsules) {
    const stored = log.get(capsule.id);
    if (log.forgotten.has(capsule.id) || (stored && saysTheSame(stored, capsule))) counts.unchanged++;
    else {
      counts[stored ? 'updated' : 'added']++;
      // A section that only moved in its file keeps its date.
      changed.push(stored?.assistantText === capsule.assistantText ? { ...capsule, tsMs: stored.tsMs } : capsule);
    }
    if (++seen % SLICE > 0) continue;
    log.put(...changed.splice(0));
    await nextTick();
  }
  log.put(...changed);
}
