import type { learningMethods } from '../../protocol/learning.ts';
import type { Feature, Services } from '../feature.ts';

export function learningFeature(_services: Services): Feature<typeof learningMethods> {
  return { methods: {} };
}
