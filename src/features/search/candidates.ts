import type { CapsuleEntry } from '../../store/capsule-log.ts';
import { entryAt, type Stamp } from '../../store/index/stamp.ts';
import type { PassageHit } from '../../store/index/vector-index.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Accepts } from './filters.ts';
import type { Indexer } from './indexer.ts';

/** A capsule that the keywords or the vectors turned up. */
export interface Candidate {
  workspace: Workspace;
  entry: CapsuleEntry;
  /** 0 without a keyword in common. */
  bm25: number;
  /** The cosine of each of its passages that is among the closest, by position. */
  cosines: Map<number, number>;
  /** The best of those, each less a discount if its passage is short. */
  passageScore?: number;
  /** The cosine of the capsule as a whole. */
  wholeCosine?: number;
  terms?: string;
}

export interface Probe {
  terms: string[];
  vector?: Float32Array;
  /** How many capsules each kind of search should bring. */
  depth: number;
  /** The capsules in all the workspaces that are searched. */
  total: number;
  /** Whether each keyword match should bring its `terms`. */
  withTerms: boolean;
}

/** What a capsule has on average, so that one search usually goes deep enough. */
const PASSAGES_PER_CAPSULE = 4;
/** Up to here LanceDB compares every passage within about 50 ms. Past it, only those of a shortlist. */
const EXACT_CAPSULES = 5000;
const SHORTLIST = 1000;
/** A few words, such as "why is that?", lie close to every question of their form, whatever its subject. */
const SHORT_PASSAGE = 150;
const SHORT_DISCOUNT = 0.1;

/** The rows of the best `depth` capsules that are admitted. It searches ever deeper, so no filter becomes SQL. */
async function deepen<Row extends Stamp>(
  search: (limit: number) => Promise<Row[]>,
  admit: (row: Row) => Candidate | undefined,
  depth: number,
  firstLimit: number,
): Promise<[Candidate, Row][]> {
  for (let limit = firstLimit; ; limit *= 8) {
    const rows = await search(limit);
    const ids = new Set<string>();
    const admitted: [Candidate, Row][] = [];
    for (const row of rows) {
      const candidate = ids.size < depth || ids.has(row.id) ? admit(row) : undefined;
      if (!candidate) continue;
      ids.add(row.id);
      admitted.push([candidate, row]);
    }
    if (ids.size === depth || rows.length < limit) return admitted;
  }
}

/** The capsules whose passages are worth comparing; undefined for all. */
function shortlist(
  indexer: Indexer,
  vector: Float32Array,
  { total, depth }: Probe,
  accepts: Accepts,
): string[] | undefined {
  const { sketches } = indexer.vectorIndex;
  const { entries } = indexer.workspace.capsules;
  const length = Math.max(2 * depth, Math.ceil((SHORTLIST * entries.size) / total));
  if (!sketches || total <= EXACT_CAPSULES || entries.size <= length) return undefined;
  for (let limit = 2 * length; ; limit *= 8) {
    const ids = new Set<string>();
    for (const { id } of sketches.shortlist(vector, limit)) {
      const entry = ids.has(id) ? undefined : entries.get(id);
      if (entry && accepts(entry) && ids.add(id).size === length) break;
    }
    if (ids.size >= length / 2 || limit >= sketches.passageCount) return [...ids];
  }
}

/** Searches one workspace both ways. */
export async function findCandidates(indexer: Indexer, probe: Probe, accepts: Accepts): Promise<Candidate[]> {
  const { workspace } = indexer;
  const { terms, vector, depth, withTerms } = probe;
  const found = new Map<string, Candidate>();
  const admit = (stamp: Stamp): Candidate | undefined => {
    const entry = entryAt(workspace.capsules, stamp);
    if (!entry) return undefined;
    if (!found.has(entry.id) && accepts(entry)) found.set(entry.id, { workspace, entry, bm25: 0, cosines: new Map() });
    return found.get(entry.id);
  };

  const byKeyword = await deepen((limit) => indexer.findKeywords(terms, limit, { withTerms }), admit, depth, 2 * depth);
  for (const [candidate, row] of byKeyword) Object.assign(candidate, { bm25: row.score, terms: row.terms });
  if (!vector) return [...found.values()];

  const among = shortlist(indexer, vector, probe, accepts)?.concat([...found.keys()]);
  const search = (limit: number): Promise<PassageHit[]> => indexer.findPassages(vector, limit, among);
  const byVector = await deepen(search, admit, depth, 2 * PASSAGES_PER_CAPSULE * depth);
  for (const [candidate, { passage, length, score }] of byVector) {
    candidate.cosines.set(passage, score);
    const discounted = score - SHORT_DISCOUNT * Math.max(0, 1 - length / SHORT_PASSAGE);
    candidate.passageScore = Math.max(candidate.passageScore ?? discounted, discounted);
  }

  const wholes = indexer.vectorIndex.sketches?.nearest(vector, depth) ?? [];
  const scores = new Map(wholes.map(({ id, score }) => [id, score]));
  for (const [id, candidate] of found) {
    // One that is not among the nearest is no closer than the last of them.
    candidate.wholeCosine =
      scores.get(id) ?? Math.min(wholes.at(-1)?.score ?? 1, Math.max(0, ...candidate.cosines.values()));
  }
  return [...found.values()];
}
