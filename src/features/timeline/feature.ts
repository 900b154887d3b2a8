import type { Feature, Services } from '../../session/feature.ts';
import type { dashboardMethods } from './api.ts';
import { summariseMemory } from './memory-summary.ts';
import { revisionOf } from './revision.ts';
import { Timelines } from './timelines.ts';

export function dashboardFeature({ workspaces }: Services): Feature<typeof dashboardMethods> {
  const timelines = new Timelines();
  return {
    methods: {
      timeline: (request) => timelines.page(workspaces.byId(request.workspaceId), request),
      memorySummary: async (scope) => summariseMemory(await workspaces.select(scope)),
      revision: async (scope) => ({ revision: revisionOf(await workspaces.select(scope)) }),
    },
    erase: () => timelines.clear(),
  };
}
