import type { Models } from '../../inference/types.ts';
import type { Result } from './hits.ts';
import { bestFirst } from './rank.ts';

/** Results further down seldom rise to the top. */
export const RERANKED = 8;
/** About what the cross-encoder reads. */
const EXCERPT_LENGTH = 900;
/** The logits span about 20, so this lets the cross-encoder weigh about as much as the first ranking. */
const RELEVANCE_WEIGHT = 0.1;
/** The logit of an unrelated text, which is what a result that was not reranked is taken to have. */
const NO_RELEVANCE = -12;

/** A short capsule whole. Of a long one, the best passage after what was asked and decided, which give it its sense. */
function excerptOf({ capsule, passages }: Result): string {
  const { userText, assistantText, intent, decision, questions } = capsule;
  if (userText.length + assistantText.length <= EXCERPT_LENGTH) {
    return [...questions, userText, assistantText].join('\n').trim();
  }
  const repeatsIntent = (text: string): boolean => text === userText || (intent !== '' && text.startsWith(intent));
  return [intent, decision, passages.find((text) => !repeatsIntent(text))].join('\n').trim();
}

/** Adds the cross-encoder's opinion to the scores of the leading results. Without that model, nothing changes. */
export async function rerank(models: Models, text: string, results: Result[]): Promise<Result[]> {
  const excerpts = results.slice(0, RERANKED).map(excerptOf);
  const logits = await models.rerank(text, excerpts);
  return results
    .map((result, index) => {
      const relevance = logits?.[index];
      const gain = RELEVANCE_WEIGHT * Math.max(0, (relevance ?? NO_RELEVANCE) - NO_RELEVANCE);
      return { ...result, relevance, score: result.score + gain };
    })
    .sort(bestFirst);
}
