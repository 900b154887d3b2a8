import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { hash } from '../../src/base/hash.ts';
import { findHome } from '../../src/base/home.ts';
import { packagePath } from '../../src/base/package-path.ts';
import { DEFAULT_ENCODER } from '../../src/inference/manifest.ts';
import { modelSource } from '../../src/inference/model-source.ts';
import { Transformer } from '../../src/inference/transformer.ts';

export const WIDTH = 384;
const KEY_BYTES = 8;
const RECORD_BYTES = KEY_BYTES + 4 * WIDTH;
const CACHE = packagePath('node_modules', '.cache', 'waymark-training', 'vectors.bin');

async function openEncoder(): Promise<Transformer> {
  const source = modelSource(DEFAULT_ENCODER, findHome().models, () => true);
  return Transformer.open(await source.obtain(() => {}, new AbortController().signal));
}

function readCache(): Map<string, Float32Array> {
  const vectors = new Map<string, Float32Array>();
  const bytes = existsSync(CACHE) ? readFileSync(CACHE) : Buffer.alloc(0);
  for (let at = 0; at + RECORD_BYTES <= bytes.length; at += RECORD_BYTES) {
    const vector = new Float32Array(bytes.buffer, bytes.byteOffset + at + KEY_BYTES, WIDTH);
    vectors.set(bytes.toString('hex', at, at + KEY_BYTES), vector);
  }
  return vectors;
}

/** The default encoder behind a cache on disk, since embedding GoEmotions takes a quarter of an hour. */
export async function cachedEncoder(): Promise<(text: string) => Promise<Float32Array>> {
  const encoder = await openEncoder();
  const vectors = readCache();
  mkdirSync(dirname(CACHE), { recursive: true });
  return async (text) => {
    const key = hash(text);
    const known = vectors.get(key);
    if (known) return known;
    const vector = await encoder.embed(text);
    vectors.set(key, vector);
    appendFileSync(CACHE, Buffer.concat([Buffer.from(key, 'hex'), Buffer.from(vector.buffer)]));
    return vector;
  };
}
