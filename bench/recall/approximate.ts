import type { Home } from '../../src/base/home.ts';
import { findCandidates } from '../../src/features/search/candidates.ts';
import type { Indexer } from '../../src/features/search/indexer.ts';
import { wholeOf } from '../../src/store/index/sketches.ts';
import { Workspaces } from '../../src/store/workspaces.ts';
import { idleIndexer } from './corpus.ts';
import { cachedVectors, defaultModels } from './vector-cache.ts';

/** The mean share of an exact search's first ten capsules that each approximate search also has in its first ten. */
export interface RecallAtTen {
  /** The quantised search of unasked recall, against the cosine of each capsule's whole vector. */
  prompt: number;
  /** The shortlisted search of `query`, against the cosine of each capsule's closest passage. */
  query: number;
}

interface Scored {
  id: string;
  score: number;
}

const TOP = 10;

const best = (scored: Scored[]): Scored[] => scored.sort((a, b) => b.score - a.score).slice(0, TOP);

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += (a[index] as number) * (b[index] as number);
  return sum;
}

/** Compares every stored vector, at full precision, with each query. */
async function exactly(
  { vectorIndex }: Indexer,
  queries: Float32Array[],
): Promise<Record<keyof RecallAtTen, Scored[]>[]> {
  const tops = queries.map((vector) => ({ vector, prompt: [] as Scored[], query: [] as Scored[] }));
  for await (const capsules of vectorIndex.stored()) {
    const wholes = capsules
      .map(wholeOf)
      .map(({ id, vector }) => ({ id, vector, norm: Math.sqrt(dot(vector, vector)) }));
    for (const top of tops) {
      const byWhole = wholes.map(({ id, vector, norm }) => ({ id, score: dot(vector, top.vector) / norm }));
      const byPassage = capsules.map(({ id, passages }) => ({
        id,
        score: Math.max(...passages.map(({ vector }) => dot(vector, top.vector))),
      }));
      top.prompt = best([...top.prompt, ...byWhole]);
      top.query = best([...top.query, ...byPassage]);
    }
  }
  return tops;
}

/** Capsules that share a passage tie, so a result counts if it is as close as the tenth exact one. */
function overlap(found: Scored[], exact: Scored[], scoresAreExact: boolean): number {
  const tenth = (exact.at(-1)?.score ?? 0) - 1e-5;
  const isRight = ({ id, score }: Scored): boolean =>
    exact.some((one) => one.id === id) || (scoresAreExact && score >= tenth);
  return found.filter(isRight).length / exact.length;
}

/** Measures the largest workspace of a filled home, on which no daemon is running. */
export async function recallAtTen(home: Home, prompts: string[]): Promise<RecallAtTen> {
  const models = defaultModels();
  const vectors = [...(await cachedVectors(models, prompts)).values()];
  const [workspace] = new Workspaces(home.workspaces).all().sort((a, b) => b.capsules.bytes - a.capsules.bytes);
  if (!workspace) throw new Error(`${home.root} has no workspace.`);
  const indexer = idleIndexer(workspace, models);
  const exact = await exactly(indexer, vectors);

  const recall = { prompt: 0, query: 0 };
  for (const [index, vector] of vectors.entries()) {
    const probe = { terms: [], vector, depth: 100, total: workspace.capsules.entries.size, withTerms: false };
    const candidates = await findCandidates(indexer, probe, () => true);
    const byQuery = best(
      candidates.map(({ entry, cosines }) => ({ id: entry.id, score: Math.max(...cosines.values()) })),
    );
    const byPrompt = best(indexer.vectorIndex.sketches?.nearest(vector, 100) ?? []);
    recall.prompt += overlap(byPrompt, exact[index]?.prompt ?? [], false) / vectors.length;
    recall.query += overlap(byQuery, exact[index]?.query ?? [], true) / vectors.length;
  }
  await models.close();
  return recall;
}
