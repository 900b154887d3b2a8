import type { Candidate } from './candidates.ts';

export interface Ranked extends Candidate {
  score: number;
  /** The cosine of its closest passage. */
  similarity?: number;
}

/** The best keyword match scores 1. Cosines of one query's results span about a third of that. */
const MEANING_WEIGHT = 3;
/** The cosine that unrelated texts reach by chance. */
const CHANCE = 0.3;
/** With no word in common, a capsule must be clearly closer than chance. Otherwise nonsense would find noise. */
const LEAST_MEANING = 0.33;
/** A checkpoint repeats its session's turns, which are the better answer. */
const CHECKPOINT_PENALTY = 0.5;

/** Puts keyword and vector results on one scale, best first. */
export function fuse(candidates: Candidate[]): Ranked[] {
  const measured = candidates.map((candidate) => ({
    ...candidate,
    similarity: candidate.cosines.size > 0 ? Math.max(...candidate.cosines.values()) : undefined,
  }));
  const bestBm25 = measured.reduce((best, { bm25 }) => Math.max(best, bm25), Number.MIN_VALUE);
  // One that the vector search did not return is no closer than the farthest that it did.
  const farthest = measured.reduce((least, { similarity = 1 }) => Math.min(least, similarity), CHANCE);
  return measured
    .flatMap((candidate) => {
      const { bm25, similarity = farthest, wholeCosine = similarity, entry } = candidate;
      // The closest passage finds a detail; the whole says whether the turn was about it.
      const meaning = (similarity + wholeCosine) / 2;
      if (bm25 === 0 && meaning < LEAST_MEANING) return [];
      const penalty = entry.source === 'checkpoint' ? CHECKPOINT_PENALTY : 0;
      return { ...candidate, score: bm25 / bestBm25 + MEANING_WEIGHT * meaning - penalty };
    })
    .sort(bestFirst);
}

export function bestFirst(a: Ranked, b: Ranked): number {
  return b.score - a.score || b.entry.tsMs - a.entry.tsMs;
}
