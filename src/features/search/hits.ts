import type { Capsule } from '../../protocol/capsule.ts';
import { keywordsOf } from '../../store/index/keyword-index.ts';
import type { Filters, Hit } from './api.ts';
import { bestPassages } from './best-passages.ts';
import type { Deciding } from './deciding.ts';
import { passes } from './filters.ts';
import { wordsWith } from './query-terms.ts';
import type { Ranked } from './rank.ts';
import { changedPaths, successorOf } from './still-true.ts';

/** A ranked capsule that has been read. */
export interface Result extends Ranked {
  capsule: Capsule;
  /** Best first. */
  passages: string[];
  relevance?: number;
  deciding?: Deciding;
}

/** Empty if the capsule has gone meanwhile. */
export function readResult(ranked: Ranked, terms: string[]): Result[] {
  const capsule = ranked.workspace.capsules.get(ranked.entry.id);
  return capsule ? [{ ...ranked, capsule, passages: bestPassages(capsule, terms, ranked.cosines) }] : [];
}

/** Puts the current decision ahead of each one that it replaced, whether or not the query found it. */
export function withSuccessors(results: Result[], filters: Filters, terms: string[]): Result[] {
  const ordered = new Map<string, Result>();
  for (const result of results) {
    const { workspace, score } = result;
    const entry = workspace.capsules.entries.get(successorOf(workspace.capsules, result.entry.id)?.id ?? '');
    if (entry && passes(entry, filters) && !ordered.has(entry.id)) {
      const found = results.find((other) => other.entry.id === entry.id);
      const [successor] = found ? [found] : readResult({ workspace, entry, score, bm25: 0, cosines: new Map() }, terms);
      if (successor) ordered.set(entry.id, { ...successor, score });
    }
    if (!ordered.has(result.entry.id)) ordered.set(result.entry.id, result);
  }
  return [...ordered.values()];
}

/** Adds why a result matched and whether it still holds. */
export async function toHit(result: Result, text: string, terms: string[], checkout?: string): Promise<Hit> {
  const { workspace, capsule, score, similarity, relevance, passages, deciding } = result;
  const held = new Set(keywordsOf(capsule));
  const words = wordsWith(text, new Set(terms.filter((term) => held.has(term))));
  const successor = successorOf(workspace.capsules, capsule.id);
  return {
    ...workspace.view(capsule),
    match: { score, words, similarity, relevance, passage: deciding?.text ?? passages[0] ?? '' },
    fact: deciding?.fact,
    changedPaths: await changedPaths(capsule, checkout ?? workspace.root),
    replacedBy: successor && { id: successor.id, tsMs: successor.tsMs, decision: successor.decision },
  };
}
