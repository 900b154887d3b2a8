import type { memoryMethods } from '../../protocol/memory.ts';
import type { Feature, Services } from '../feature.ts';

export function memoryFeature(_services: Services): Feature<typeof memoryMethods> {
  return { methods: {} };
}
