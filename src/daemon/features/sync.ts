import type { syncMethods } from '../../protocol/sync.ts';
import type { Feature, Services } from '../feature.ts';
import type { Forgetter } from '../forget/forgetter.ts';

export function syncFeature(_services: Services, _forgetter: Forgetter): Feature<typeof syncMethods> {
  return { methods: {} };
}
