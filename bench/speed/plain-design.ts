import { join } from 'node:path';
import { connect } from '@lancedb/lancedb';
import { findHome } from '../../src/base/home.ts';
import { DEFAULT_ENCODER, PINNED } from '../../src/inference/manifest.ts';
import { Transformer } from '../../src/inference/transformer.ts';

/** The default encoder in this process, with nothing of Waymark's around it. */
export function bareEncoder(): Promise<Transformer> {
  const path = (role: 'weights' | 'tokenizer'): string =>
    join(findHome().models, DEFAULT_ENCODER, PINNED.get(DEFAULT_ENCODER)?.[role].path ?? '');
  return Transformer.open({ weights: path('weights'), tokenizer: path('tokenizer') });
}

/** The obvious way to check a prompt: encode it, search one compacted LanceDB table flat, and scan for the last five. */
export async function plainDesign(
  folder: string,
  encoder: Promise<Transformer>,
): Promise<(prompt: string) => Promise<unknown>> {
  const [table, model] = await Promise.all([
    connect(folder).then((database) => database.openTable('capsules')),
    encoder,
  ]);
  return async (prompt) => [
    await table
      .vectorSearch(await model.embed(prompt))
      .limit(10)
      .toArray(),
    await table.query().select(['id', 'ts', 'text']).orderBy({ columnName: 'ts', ascending: false }).limit(5).toArray(),
  ];
}
