import type { Feature, Services } from '../feature.ts';
import type { Intake } from '../intake.ts';

export function hooksFeature(_services: Services, _intake: Intake): Feature {
  return { methods: {} };
}
