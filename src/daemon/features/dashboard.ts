import type { dashboardMethods } from '../../protocol/dashboard.ts';
import type { Feature, Services } from '../feature.ts';
import { summariseMemory } from './dashboard/memory-summary.ts';
import { revisionOf } from './dashboard/revision.ts';
import { Timelines } from './dashboard/timelines.ts';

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
