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
/** A subject runs over several turns, so a match in a session that stays on it beats a passing mention. */
const SESSION_WEIGHT = 0.3;
const SESSION_TURNS = 3;

/** Puts keyword and vector results on one scale, best first. */
export function fuse(candidates: Candidate[]): Ranked[] {
  const measured = candidates.map((candidate) => ({
    ...candidate,
    similarity: candidate.cosines.size > 0 ? Math.max(...candidate.cosines.values()) : undefined,
  }));
  const bestBm25 = measured.reduce((best, { bm25 }) => Math.max(best, bm25), Number.MIN_VALUE);
  // One that the vector search did not return is no closer than the farthest that it did.
  const farthest = measured.reduce((least, { similarity = 1 }) => Math.min(least, similarity), CHANCE);
  const ranked = measured.flatMap((candidate) => {
    const { bm25, similarity = farthest, passageScore = similarity, wholeCosine = similarity, entry } = candidate;
    // The closest passage finds a detail; the whole says whether the turn was about it.
    const meaning = (passageScore + wholeCosine) / 2;
    if (bm25 === 0 && (similarity + wholeCosine) / 2 < LEAST_MEANING) return [];
    const penalty = entry.source === 'checkpoint' ? CHECKPOINT_PENALTY : 0;
    return { ...candidate, score: bm25 / bestBm25 + MEANING_WEIGHT * meaning - penalty };
  });
  return withSessions(ranked.sort(bestFirst)).sort(bestFirst);
}

/** Adds to each turn a share of the mean score of its session's best. Any other capsule is its own session. */
function withSessions(bestOnes: Ranked[]): Ranked[] {
  const sessionOf = ({ entry }: Ranked): string => (entry.source === 'turn' && entry.agentSessionId) || entry.id;
  const leaders = new Map<string, number[]>();
  for (const one of bestOnes) {
    const scores = leaders.get(sessionOf(one)) ?? [];
    if (scores.length < SESSION_TURNS) leaders.set(sessionOf(one), [...scores, one.score]);
  }
  return bestOnes.map((one) => {
    const scores = leaders.get(sessionOf(one)) ?? [];
    const mean = scores.reduce((sum, score) => sum + score, 0) / scores.length;
    return { ...one, score: one.score + SESSION_WEIGHT * mean };
  });
}

export function bestFirst(a: Ranked, b: Ranked): number {
  return b.score - a.score || b.entry.tsMs - a.entry.tsMs;
}
