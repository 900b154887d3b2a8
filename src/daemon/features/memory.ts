import type { Handlers } from '../../protocol/method.ts';
import type { searchMethods } from '../../protocol/search.ts';
import type { Feature, Services } from '../feature.ts';

export function memoryFeature(_services: Services, _search?: Partial<Handlers<typeof searchMethods>>): Feature {
  return { methods: {} };
}
