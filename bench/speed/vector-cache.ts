import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { hash } from '../../src/base/hash.ts';
import { findHome } from '../../src/base/home.ts';
import { packagePath } from '../../src/base/package-path.ts';
import { createModels } from '../../src/inference/models.ts';
import type { Models } from '../../src/inference/types.ts';
import { settingsSchema } from '../../src/protocol/settings.ts';

/** The default models, not yet loaded, from the cache that WAYMARK_MODELS names. */
export function defaultModels(): Models {
  const settings = settingsSchema.parse({});
  return createModels({ folder: findHome().models, settings: () => settings, log: pino({ enabled: false }) });
}

/** The real encoder's vector for each text. They are kept on disk, so only a first run waits for them. */
export async function cachedVectors(models: Models, texts: string[]): Promise<Map<string, Float32Array>> {
  const folder = packagePath('node_modules', '.cache', 'waymark-bench');
  const path = join(folder, `vectors-${hash(models.encoderId)}.tsv`);
  mkdirSync(folder, { recursive: true });
  const lines = existsSync(path) ? readFileSync(path, 'latin1').split('\n').slice(0, -1) : [];
  const saved = new Map(lines.map((line) => line.split('\t') as [string, string]));

  const missing = [...new Set(texts)].filter((text) => !saved.has(hash(text)));
  if (missing.length > 0) console.error(`Embedding ${missing.length} texts, once.`);
  for (const text of missing) {
    const [vector] = ((await models.load()) && (await models.embed([text], 'interactive'))) || [];
    if (!vector) throw new Error(models.problem ?? 'The encoder gave no answer.');
    const encoded = Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength).toString('base64');
    saved.set(hash(text), encoded);
    appendFileSync(path, `${hash(text)}\t${encoded}\n`);
  }
  const decode = (text: string): Float32Array =>
    new Float32Array(new Uint8Array(Buffer.from(saved.get(hash(text)) ?? '', 'base64')).buffer);
  return new Map(texts.map((text) => [text, decode(text)]));
}
