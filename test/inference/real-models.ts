import { pino } from 'pino';
import { packagePath } from '../../src/base/package-path.ts';
import { createModels } from '../../src/inference/models.ts';
import type { Models } from '../../src/inference/types.ts';
import { settingsSchema } from '../../src/protocol/settings.ts';

/** The model cache that all tests share, so that each model is downloaded once. */
export const SHARED_MODELS = process.env.WAYMARK_MODELS || packagePath('node_modules', '.cache', 'waymark-models');

/** The real models, loaded. Close them when done. */
export async function realModels(): Promise<Models> {
  const settings = settingsSchema.parse({});
  const models = createModels({ folder: SHARED_MODELS, settings: () => settings, log: pino({ enabled: false }) });
  if (!(await models.load())) throw new Error(models.problem);
  return models;
}
