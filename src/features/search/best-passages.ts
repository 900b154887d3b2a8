import type { Capsule } from '../../protocol/capsule.ts';
import { passagesOf, splitPassages } from '../../store/index/passages.ts';
import { termsOf } from '../../store/index/terms.ts';

/** A capsule's passages by how well they fit a query, best first: by the share of its terms, and by cosine if known. */
export function bestPassages(capsule: Capsule, terms: string[], cosines: ReadonlyMap<number, number>): string[] {
  const embedded = passagesOf(capsule).map(({ text }) => text);
  const texts = new Set([...embedded, ...splitPassages(capsule.userText), ...splitPassages(capsule.assistantText)]);
  return [...texts]
    .map((text) => {
      const held = new Set(termsOf(text));
      const share = terms.filter((term) => held.has(term)).length / (terms.length || 1);
      return { text, score: share + (cosines.get(embedded.indexOf(text)) ?? 0) };
    })
    .sort((a, b) => b.score - a.score)
    .map(({ text }) => text);
}
