import { UserError } from '../../base/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Services } from '../../session/feature.ts';
import { lanceProblem } from '../../store/index/load-lance.ts';
import type { Workspace } from '../../store/workspace.ts';
import { type Hit, searchMethods } from './api.ts';
import { Indexer } from './indexer.ts';
import { runQuery } from './query.ts';

const indexers = new WeakMap<Workspace, Indexer>();

/** A workspace's one indexer. */
export function indexerOf(services: Services, workspace: Workspace): Indexer {
  const indexer = indexers.get(workspace) ?? new Indexer(workspace, services);
  indexers.set(workspace, indexer);
  return indexer;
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
    return await runQuery(context, {
      ...query,
      rerank: query.rerank ?? (query.mode === 'hybrid' && settings().search.rerank),
    });
  } finally {
    // A search may have found an index unreadable, or had the encoder loaded.
    for (const indexer of selected) indexer.wake();
  }
}
