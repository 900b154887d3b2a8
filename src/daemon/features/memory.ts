import type { Feature, Services } from '../feature.ts';

export function memoryFeature(_services: Services): Feature {
  return { methods: {} };
}
