import type { Models } from '../../inference/types.ts';
import type { Result } from './hits.ts';
import { unlessFetching } from './patience.ts';
import { bestFirst } from './rank.ts';

/** Each costs the cross-encoder about 50 ms, and results further down seldom rise to the top. */
export const RERANKED = 12;
const RERANKED_PASSAGES = 2;
/** The logits span about 20, so this lets the cross-encoder weigh about as much as the first ranking. */
const RELEVANCE_WEIGHT = 0.1;
/** The logit of an unrelated text, which is what a result that was not reranked is taken to have. */
const NO_RELEVANCE = -12;

/** Adds the cross-encoder's opinion to the scores of the leading results. Without that model, nothing changes. */
export async function rerank(models: Models, text: string, results: Result[]): Promise<Result[]> {
  const excerpts = results.slice(0, RERANKED).map(({ passages }) => passages.slice(0, RERANKED_PASSAGES).join('\n'));
  const logits = await unlessFetching(models, models.rerank(text, excerpts));
  return results
    .map((result, index) => {
      const relevance = logits?.[index];
      const gain = RELEVANCE_WEIGHT * Math.max(0, (relevance ?? NO_RELEVANCE) - NO_RELEVANCE);
      return { ...result, relevance, score: result.score + gain };
    })
    .sort(bestFirst);
}
