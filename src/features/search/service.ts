import { UserError } from '../../base/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Services } from '../../session/feature.ts';
import { lanceProblem } from '../../store/index/load-lance.ts';
import type { Workspace } from '../../store/workspace.ts';
import { type Hit, type Query, searchMethods } from './api.ts';
import { Indexer } from './indexer.ts';
import { listCapsules } from './list.ts';
import { periodIn } from './period.ts';
import { type QueryContext, runQuery } from './query.ts';

const ASKS_FOR_WORK = /^\W*$|^what\b.{0,20}\b(?:do|done|doing|happen\w*|work\w*(?: on)?|chang\w+|decide\w*)\W*$/i;

const indexers = new WeakMap<Workspace, Indexer>();

/** A workspace's one indexer. */
export function indexerOf(services: Services, workspace: Workspace): Indexer {
  const indexer = indexers.get(workspace) ?? new Indexer(workspace, services);
  indexers.set(workspace, indexer);
  return indexer;
}

/** What matches in a period. "What did we do yesterday?" names nothing else, and gets that period's latest. */
async function inPeriod(context: QueryContext, query: Query): Promise<Hit[]> {
  if (!ASKS_FOR_WORK.test(query.text)) return runQuery(context, query);
  const latest = await listCapsules(context.indexers, { ...query, offset: 0 });
  return latest.map((capsule) => ({ ...capsule, match: { score: 0, words: [], passage: '' }, changedPaths: [] }));
}

/** The `query` method, for other features too. */
export async function search(services: Services, params: Params<'query'>): Promise<Hit[]> {
  const { workspaces, models, settings } = services;
  const problem = lanceProblem();
  if (problem) throw new UserError(problem);
  const query = searchMethods.query.params.parse(params);
  const selected = (await workspaces.select(query)).map((workspace) => indexerOf(services, workspace));
  const here = selected.length > 0 && !query.all && query.workspaceId === undefined ? query.directory : undefined;
  const checkout = here && (await workspaces.open(here)).root;
  const context = { models, indexers: selected, patient: query.rerank !== false, checkout };
  try {
    const asked = { ...query, rerank: query.rerank ?? (query.mode === 'hybrid' && settings().search.rerank) };
    const named =
      query.sinceMs === undefined && query.untilMs === undefined ? periodIn(query.text, Date.now()) : undefined;
    const dated = named ? await inPeriod(context, { ...asked, text: named.text, ...named.period }) : [];
    // The words may be the subject and not a time, as in "the last week column".
    return dated.length > 0 ? dated : await runQuery(context, asked);
  } finally {
    // A search may have found an index unreadable, or had the encoder loaded.
    for (const indexer of selected) indexer.wake();
  }
}
