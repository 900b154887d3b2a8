import type { Feature, Services } from '../../session/feature.ts';
import type { timelineMethods } from './api.ts';
import { summariseMemory } from './memory-summary.ts';
import { revisionOf } from './revision.ts';
import { Timelines } from './timelines.ts';

export function timelineFeature({ workspaces }: Services): Feature<typeof timelineMethods> {
  const timelines = new Timelines();
  return {
    methods: {
      timeline: (request) => timelines.page(workspaces.byId(request.workspaceId), request),
      memorySummary: async (scope) => summariseMemory(await workspaces.select(scope)),
      revision: async (scope) => ({ revision: revisionOf(await workspaces.select(scope), workspaces.all()) }),
    },
    erase: () => timelines.clear(),
  };
}
