import type { CapsuleEntry } from '../../store/capsule-log.ts';
import type { Scored } from '../../store/index/stamp.ts';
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
}

export interface Probe {
  terms: string[];
  vector?: Float32Array;
  /** How many capsules each kind of search should bring. */
  depth: number;
}

/** What a capsule has on average, so that one search usually goes deep enough. */
const PASSAGES_PER_CAPSULE = 4;
/** Up to here LanceDB compares every passage within about 50 ms. Past it, only those of a shortlist. */
const EXACT_CAPSULES = 5000;
const SHORTLIST = 1000;

/** The rows of the best `depth` capsules that are wanted. It searches ever deeper, so no filter becomes SQL. */
async function deepen<Row extends Scored>(
  search: (limit: number) => Promise<Row[]>,
  isWanted: (row: Row) => boolean,
  depth: number,
  firstLimit: number,
): Promise<Row[]> {
  for (let limit = firstLimit; ; limit *= 8) {
    const rows = await search(limit);
    const ids = new Set<string>();
    const wanted = rows.filter((row) => (ids.has(row.id) || ids.size < depth) && isWanted(row) && ids.add(row.id));
    if (ids.size >= depth || rows.length < limit) return wanted;
  }
}

/** The capsules whose passages are worth comparing; undefined for all. */
function shortlist(indexer: Indexer, vector: Float32Array, accepts: Accepts): string[] | undefined {
  const { sketches } = indexer.vectorIndex;
  const { entries } = indexer.workspace.capsules;
  if (!sketches || entries.size <= EXACT_CAPSULES) return undefined;
  for (let limit = SHORTLIST; ; limit *= 8) {
    const ids: string[] = [];
    for (const { id } of sketches.shortlist(vector, limit)) {
      const entry = entries.get(id);
      if (entry && accepts(entry) && ids.push(id) === SHORTLIST) break;
    }
    if (ids.length >= SHORTLIST / 2 || limit >= sketches.size) return ids;
  }
}

/** Searches one workspace both ways. */
export async function findCandidates(indexer: Indexer, probe: Probe, accepts: Accepts): Promise<Candidate[]> {
  const { workspace } = indexer;
  const { terms, vector, depth } = probe;
  const found = new Map<string, Candidate>();
  const isWanted = ({ id, textHash }: Scored): boolean => {
    const entry = workspace.capsules.entries.get(id);
    if (entry?.textHash !== textHash || !(found.has(id) || accepts(entry))) return false;
    if (!found.has(id)) found.set(id, { workspace, entry, bm25: 0, cosines: new Map() });
    return true;
  };

  const byKeyword = await deepen((limit) => indexer.findKeywords(terms, limit), isWanted, depth, 2 * depth);
  for (const { id, score } of byKeyword) (found.get(id) as Candidate).bm25 = score;
  if (!vector) return [...found.values()];

  const among = shortlist(indexer, vector, accepts)?.concat([...found.keys()]);
  const search = (limit: number): Promise<PassageHit[]> => indexer.findPassages(vector, limit, among);
  const byVector = await deepen(search, isWanted, depth, 2 * PASSAGES_PER_CAPSULE * depth);
  for (const { id, passage, score } of byVector) found.get(id)?.cosines.set(passage, score);
  return [...found.values()];
}
