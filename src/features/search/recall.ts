import type { Capsule } from '../../protocol/capsule.ts';
import type { CapsuleEntry } from '../../store/capsule-log.ts';
import { entryAt } from '../../store/index/stamp.ts';
import type { Workspace } from '../../store/workspace.ts';
import { bearingOf, LEAST_BEARING, mostBearingOf, type Near, type Subject } from './bearing.ts';
import type { Indexer } from './indexer.ts';
import type { Rarity } from './rarity.ts';
import { successorOf } from './still-true.ts';

export interface Cue {
  subject: Subject;
  vector: Float32Array;
  rarity: Rarity;
  /** Whether the agent still has a capsule's turn in its context. */
  isInContext(entry: CapsuleEntry): boolean;
}

export interface Recalled {
  workspace: Workspace;
  capsule: Capsule;
  similarity: number;
  /** The superseded capsule that the prompt matched, in whose place `capsule` is served. */
  replaces?: Capsule;
}

/** Room for old revisions, checkpoints and unanswered prompts among the closest sketches. */
export const NEAREST = 20;
/** Each costs a read and a third of a millisecond. The right capsule is seldom further down. */
const JUDGED = 6;
/** Below this cosine no shared words make up the difference, so nothing is read. */
const LEAST_SIMILARITY = 0.3;

type Found = Near & { workspace: Workspace };

/** Of equals, the latest. A capsule that could not win is not read. */
function mostBearing(found: Found[], subject: Subject, rarity: Rarity): (Found & { capsule: Capsule }) | undefined {
  let best: (Found & { capsule: Capsule }) | undefined;
  let bar = LEAST_BEARING;
  for (const near of found) {
    const capsule = mostBearingOf(near, subject, rarity) >= bar && near.workspace.capsules.get(near.entry.id);
    if (!capsule) continue;
    const bearing = bearingOf(near, capsule, subject, rarity, bar);
    if (bearing < bar || (best && bearing === bar && best.entry.tsMs >= near.entry.tsMs)) continue;
    best = { ...near, capsule };
    bar = bearing;
  }
  return best;
}

/** The one capsule worth mentioning unasked, if there is one. It uses neither LanceDB nor a model. */
export function recall(indexers: Indexer[], { subject, vector, rarity, isInContext }: Cue): Recalled | undefined {
  const nearest = indexers.flatMap(({ workspace, vectorIndex }) =>
    (vectorIndex.sketches?.nearest(vector, NEAREST) ?? []).flatMap(({ score, ...stamp }) => {
      const entry = score >= LEAST_SIMILARITY ? entryAt(workspace.capsules, stamp) : undefined;
      return entry?.hasDecision && entry.source !== 'checkpoint' ? { workspace, entry, similarity: score } : [];
    }),
  );
  const best = mostBearing(nearest.sort((a, b) => b.similarity - a.similarity).slice(0, JUDGED), subject, rarity);
  if (!best) return undefined;

  const { workspace, capsule, similarity } = best;
  const successor = successorOf(workspace.capsules, capsule.id);
  const served = successor ? workspace.capsules.entries.get(successor.id) : best.entry;
  // When the best match is in the agent's context, the prompt is about the work in hand.
  if (!served || isInContext(served)) return undefined;
  return successor
    ? { workspace, similarity, capsule: successor, replaces: capsule }
    : { workspace, similarity, capsule };
}
