import { UserError } from '../../base/errors.ts';
import type { Scope } from '../../protocol/method.ts';
import type { Feature, Services } from '../../session/feature.ts';
import { lanceProblem } from '../../store/index/load-lance.ts';
import { redact } from '../../text/redact.ts';
import { answerFrom } from './answer.ts';
import type { searchMethods } from './api.ts';
import type { Indexer } from './indexer.ts';
import { listCapsules } from './list.ts';
import { indexerOf, search } from './service.ts';

export function searchFeature(services: Services): Feature<typeof searchMethods> {
  const { workspaces, background, models, llm } = services;
  const every = (): Indexer[] => workspaces.all().map((workspace) => indexerOf(services, workspace));
  const selected = async (scope: Scope): Promise<Indexer[]> =>
    (await workspaces.select(scope)).map((workspace) => indexerOf(services, workspace));
  const sum = (count: (indexer: Indexer) => number): number => every().reduce((total, one) => total + count(one), 0);

  return {
    methods: {
      query: (query) => search(services, query),
      list: async (listing) => listCapsules(await selected(listing), listing),
      async answer(query, cancelled) {
        if (!llm.configured) {
          throw new UserError('An answer needs an LLM. Set llm.provider and llm.model with `waymark config`.');
        }
        return answerFrom(llm, redact(query.text), await search(services, query), cancelled);
      },
      async reindex(scope) {
        const indexers = await selected(scope);
        for (const indexer of indexers) await indexer.reindex();
        const capsules = indexers.reduce((total, { workspace }) => total + workspace.capsules.entries.size, 0);
        return { workspaces: indexers.length, capsules };
      },
    },

    start() {
      workspaces.each((workspace) => indexerOf(services, workspace).wake());
      background.addBacklog({ stage: 'keywords', count: () => sum(({ keywords }) => keywords.owed) });
      background.addBacklog({
        stage: 'enrich',
        count: () => (models.state === 'unavailable' ? 0 : sum(({ vectors }) => vectors.owed)),
      });
    },

    watch: (workspace) => ({
      react({ reading }) {
        // The encoder is there, so vectors that had to wait for it can be made.
        const indexer = indexerOf(services, workspace);
        if (reading && (indexer.vectors.owed > 0 || !indexer.vectorIndex.isUsable)) indexer.wake();
        return [];
      },
    }),

    problems: () => [lanceProblem() ?? []].flat(),

    flush() {
      for (const indexer of every()) indexer.wake();
    },

    async erase(workspace, { capsules, spans, everything }) {
      if (everything || capsules.length + spans.length > 0) await indexerOf(services, workspace).erase();
    },
  };
}
