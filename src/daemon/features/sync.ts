import type { syncMethods } from '../../protocol/sync.ts';
import type { Feature, Services } from '../feature.ts';

export function syncFeature(_services: Services): Feature<typeof syncMethods> {
  return { methods: {} };
}
