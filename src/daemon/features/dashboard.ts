import type { dashboardMethods } from '../../protocol/dashboard.ts';
import type { Feature, Services } from '../feature.ts';

export function dashboardFeature(_services: Services): Feature<typeof dashboardMethods> {
  return { methods: {} };
}
