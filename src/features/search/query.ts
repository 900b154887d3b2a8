import { mapAsync } from 'es-toolkit';
import { UserError } from '../../base/errors.ts';
import { inSlices } from '../../base/pace.ts';
import { clip } from '../../base/text.ts';
import type { Models } from '../../inference/types.ts';
import { requestOf } from '../recall/bearing.ts';
import type { Hit, Query } from './api.ts';
import { type Candidate, findCandidates } from './candidates.ts';
import { type Deciding, decidingPassages, withDeciding } from './deciding.ts';
import { acceptor } from './filters.ts';
import { readResult, toHit, withSuccessors } from './hits.ts';
import type { Indexer } from './indexer.ts';
import { unlessFetching } from './patience.ts';
import { poolBm25 } from './pooled-bm25.ts';
import { queryTerms } from './query-terms.ts';
import { fuse } from './rank.ts';
import { RERANKED, rerank } from './rerank.ts';

export interface QueryContext {
  models: Models;
  indexers: Indexer[];
  /** False for a search that must be quick, which does without an encoder that is still loading. */
  patient: boolean;
  /** The checkout whose files are compared, when that may not be the workspace's first. */
  checkout?: string;
}

/** More than the encoder reads, and room for a pasted stack trace. */
const LONGEST_QUERY = 2000;
/** Deep enough that what one kind of search ranks high usually has a score from the other too. */
const LEAST_DEPTH = 100;

/** Each hit may run git. */
const GIT_RUNS = 4;

const sizeOf = ({ workspace }: Indexer): number => workspace.capsules.entries.size;

async function embedQuery(
  { models, indexers, patient }: QueryContext,
  text: string,
): Promise<Float32Array | undefined> {
  if (!indexers.some(({ vectorIndex }) => vectorIndex.isUsable)) return undefined;
  if (patient) await unlessFetching(models, models.load());
  return (await models.embed([text], 'interactive'))?.[0];
}

/** Finding nothing by meaning is an answer only if the query and every capsule had vectors to compare. */
function ensureVectorsServed(models: Models, indexers: Indexer[], vector: Float32Array | undefined): void {
  if (indexers.every(({ vectors }) => vector && vectors.isLevel)) return;
  const reason =
    models.state === 'unavailable'
      ? 'the encoder is unavailable. Run `waymark install` while online'
      : 'the vectors are not ready. Wait for them with `waymark daemon drain`';
  throw new UserError(`Search by meaning cannot run: ${reason}, or search by keyword.`);
}

/** The capsules that best fit a query, by keyword and by meaning. */
export async function runQuery(context: QueryContext, query: Query): Promise<Hit[]> {
  const text = clip(query.text, LONGEST_QUERY).trim();
  const terms = queryTerms(text);
  const indexers = context.indexers.filter((indexer) => sizeOf(indexer) > 0);
  if (terms.length === 0) return [];

  const total = indexers.reduce((sum, indexer) => sum + sizeOf(indexer), 0);
  const probe = {
    terms: query.mode === 'vector' ? [] : terms,
    vector: query.mode === 'keyword' ? undefined : await embedQuery(context, text),
    depth: Math.max(LEAST_DEPTH, query.limit),
    total,
    withTerms: indexers.length > 1 || total <= LEAST_DEPTH,
  };
  const candidates: Candidate[] = [];
  const deciding: Deciding[] = [];
  for (const indexer of context.indexers) {
    const { workspace } = indexer;
    const accepts = await acceptor(indexer, query);
    if (indexers.includes(indexer)) candidates.push(...(await findCandidates(indexer, probe, accepts)));
    if (query.mode !== 'hybrid') continue;
    const request = requestOf(text, probe.vector);
    deciding.push(...decidingPassages(workspace, context.checkout ?? workspace.root, request, accepts));
  }
  if (probe.withTerms) poolBm25(candidates, probe.terms, total);

  if (query.mode === 'vector' && candidates.length === 0) {
    ensureVectorsServed(context.models, indexers, probe.vector);
  }

  const reranks = query.rerank === true && probe.vector !== undefined;
  const leading = fuse(candidates).slice(0, Math.max(query.limit, reranks ? RERANKED : 0));
  const read = await inSlices(leading, (ranked) => readResult(ranked, terms));
  const results = reranks && read.length > 1 ? await rerank(context.models, text, read) : read;

  const best = withSuccessors(withDeciding(results, deciding), query, terms).slice(0, query.limit);
  return mapAsync(best, (result) => toHit(result, text, terms, context.checkout), { concurrency: GIT_RUNS });
}
