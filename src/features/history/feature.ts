import { uniq } from 'es-toolkit';
import type { Feature, Services } from '../../session/feature.ts';
import { sessionId } from '../../store/journal.ts';
import type { historyMethods } from './api.ts';
import { type History, hasWork, type PastSession } from './history.ts';
import { storyOf, summaryOf } from './story.ts';

function mentions({ agentSessionId, decision, trouble }: PastSession, text: string): boolean {
  const known = [agentSessionId, decision?.request, ...trouble.files.map(({ path }) => path)].join(' ').toLowerCase();
  return text.split(/\s+/).every((word) => known.includes(word.toLowerCase()));
}

export function historyFeature({ settings, background }: Services, history: History): Feature<typeof historyMethods> {
  return {
    methods: {
      async sessions({ offset, limit, text, agentKind, sinceTsMs = 0, untilTsMs = Infinity, ...scope }) {
        const all = (await history.select(scope)).filter(hasWork);
        const found = all
          .filter(({ firstTsMs, lastTsMs }) => lastTsMs >= sinceTsMs && firstTsMs < untilTsMs)
          .filter((session) => (agentKind ?? session.agentKind) === session.agentKind && mentions(session, text));
        return {
          total: found.length,
          sessions: found.slice(offset, offset + limit).map((session) => summaryOf(session, settings())),
          agents: uniq(all.map((session) => session.agentKind)).sort(),
        };
      },
      sessionStory: async (params) => storyOf(await history.find(params), settings()),
    },
    // Imported sessions wait until a report first reads them, which keeps an import quick.
    watch: (workspace, session) => ({
      react({ event, origin }) {
        if (event.type === 'session-end' && origin === 'live')
          background.run('enrich', `learn from session ${sessionId(session)}`, () => history.read(workspace, session));
        return [];
      },
    }),
    erase(workspace, { spans, everything }) {
      if (spans.length > 0 || everything) history.erase(workspace);
    },
  };
}
