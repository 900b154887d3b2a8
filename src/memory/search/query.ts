import { setTimeout as sleep } from 'node:timers/promises';
import { clip } from '../../base/text.ts';
import type { Models } from '../../inference/types.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { Hit, Query } from '../../protocol/search.ts';
import { keywordsOf } from '../../store/index/keyword-index.ts';
import { bestPassages } from './best-passages.ts';
import { findCandidates } from './candidates.ts';
import { acceptor, passes } from './filters.ts';
import type { Indexer } from './indexer.ts';
import { queryTerms, wordsWith } from './query-terms.ts';
import { bestFirst, fuse, type Ranked } from './rank.ts';
import { inSlices } from './slices.ts';
import { changedPaths, successorOf } from './still-true.ts';

/** More than the encoder reads, and room for a pasted stack trace. */
const LONGEST_QUERY = 2000;
/** Deep enough that what one kind of search ranks high usually has a score from the other too. */
const LEAST_DEPTH = 100;
/** An encoder on disk loads within a second, or several on a busy machine. */
const ENCODER_PATIENCE_MS = 10_000;
const ENCODER_POLL_MS = 50;
/** Each costs the cross-encoder about 50 ms, and results further down seldom rise to the top. */
const RERANKED = 12;
const RERANKED_PASSAGES = 2;
/** The logits span about 20, so this lets the cross-encoder weigh as much as the keywords. */
const RELEVANCE_WEIGHT = 0.05;
/** The logit of an unrelated text, which is what a result that was not reranked is taken to have. */
const NO_RELEVANCE = -12;

interface Result extends Ranked {
  capsule: Capsule;
  passages: string[];
  relevance?: number;
}

/** Whether the encoder is ready. It waits for one that is loading from disk, but not for a download. */
async function awaitEncoder(models: Models): Promise<boolean> {
  const loading = models.load();
  const deadline = performance.now() + ENCODER_PATIENCE_MS;
  while (models.state === 'loading' && !models.download && performance.now() < deadline) {
    await Promise.race([loading, sleep(ENCODER_POLL_MS)]);
  }
  return models.state === 'ready';
}

async function rerank(models: Models, text: string, results: Result[]): Promise<void> {
  const top = results.slice(0, RERANKED);
  const passages = top.map((result) => result.passages.slice(0, RERANKED_PASSAGES).join('\n'));
  for (const [at, relevance] of (await models.rerank(text, passages))?.entries() ?? []) {
    const result = top[at] as Result;
    result.relevance = relevance;
    result.score += RELEVANCE_WEIGHT * Math.max(0, relevance - NO_RELEVANCE);
  }
  results.sort(bestFirst);
}

/** Puts the current decision ahead of each one that it replaced, whether or not the query found it. */
function withSuccessors(results: Result[], query: Query, terms: string[]): Result[] {
  const ordered = new Set<Result>();
  for (const result of results) {
    const { workspace, score } = result;
    const capsule = successorOf(workspace.capsules, result.entry.id);
    const entry = capsule && workspace.capsules.entries.get(capsule.id);
    if (capsule && entry && passes(entry, query) && ![...ordered].some((shown) => shown.entry.id === entry.id)) {
      const cosines = new Map<number, number>();
      const unfound = { workspace, entry, capsule, cosines, bm25: 0, passages: bestPassages(capsule, terms, cosines) };
      ordered.add(Object.assign(results.find((found) => found.entry.id === entry.id) ?? unfound, { score }));
    }
    ordered.add(result);
  }
  return [...ordered];
}

async function toHit(result: Result, text: string, terms: string[], checkout?: string): Promise<Hit> {
  const { workspace, capsule, score, similarity, relevance, passages } = result;
  const held = new Set(keywordsOf(capsule));
  const words = wordsWith(text, new Set(terms.filter((term) => held.has(term))));
  const successor = successorOf(workspace.capsules, capsule.id);
  return {
    ...workspace.view(capsule),
    match: { score, words, similarity, relevance, passage: passages[0] ?? '' },
    changedPaths: await changedPaths(capsule, checkout ?? workspace.root),
    replacedBy: successor && { id: successor.id, tsMs: successor.tsMs, decision: successor.decision },
  };
}

export interface QueryContext {
  models: Models;
  indexers: Indexer[];
  /** False for a search that must be quick, which does without a model that is still loading. */
  patient: boolean;
  /** The checkout whose files are compared, when that may not be the workspace's first. */
  checkout?: string;
}

/** The capsules that best fit a query, by keyword and by meaning. */
export async function runQuery({ models, indexers, patient, checkout }: QueryContext, query: Query): Promise<Hit[]> {
  const text = clip(query.text, LONGEST_QUERY).trim();
  const terms = queryTerms(text);
  const stocked = indexers.filter(({ workspace }) => workspace.capsules.entries.size > 0);
  if (terms.length === 0 || stocked.length === 0) return [];

  const byMeaning = query.mode !== 'keyword' && stocked.some(({ vectorIndex }) => vectorIndex.isUsable);
  if (byMeaning && patient) await awaitEncoder(models);
  const vector = byMeaning ? (await models.embed([text], 'interactive'))?.[0] : undefined;
  const probe = { terms: query.mode === 'vector' ? [] : terms, vector, depth: Math.max(LEAST_DEPTH, 2 * query.limit) };
  const candidates = [];
  for (const indexer of stocked)
    candidates.push(...(await findCandidates(indexer, probe, await acceptor(indexer, query))));

  const reranks = query.rerank === true && vector !== undefined;
  const results = await inSlices(fuse(candidates).slice(0, Math.max(query.limit, reranks ? RERANKED : 0)), (ranked) => {
    const capsule = ranked.workspace.capsules.get(ranked.entry.id);
    return capsule ? [{ ...ranked, capsule, passages: bestPassages(capsule, terms, ranked.cosines) }] : [];
  });
  if (reranks && results.length > 1) await rerank(models, text, results);

  const hits: Hit[] = [];
  for (const result of withSuccessors(results, query, terms).slice(0, query.limit)) {
    hits.push(await toHit(result, text, terms, checkout));
  }
  return hits;
}
