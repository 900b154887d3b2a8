import type { searchMethods } from '../../protocol/search.ts';
import type { Feature, Services } from '../feature.ts';

export function searchFeature(_services: Services): Feature<typeof searchMethods> {
  return { methods: {} };
}
