import { afterAll, expect, it } from 'vitest';
import { hash } from '../../src/base/hash.ts';
import { keywordsOf } from '../../src/store/index/keyword-index.ts';
import { capsule, rig } from '../features/search/rig.ts';
import { realModels } from '../inference/real-models.ts';

const models = await realModels();
afterAll(() => models.close());

it('finds by meaning, and through a narrow filter, in a workspace too large to compare whole', async () => {
  const box = rig(models);
  const texts = ['The deploy script uploads the build.', 'Signing in failed as the cookie was late.'];
  const vectors = (await models.embed(texts, 'interactive')) ?? [];
  const filler = Array.from({ length: 6000 }, (_, n) =>
    capsule(`filler ${n}`, texts[0] ?? '', { source: 'note', agentSessionId: n === 17 ? 'rare' : 'usual' }),
  );
  const all = [...filler, capsule('login', texts[1] ?? '', { source: 'note' })];
  await box.background.stop();
  box.capsules.put(...all);
  const rows = all.map((one) => ({
    id: one.id,
    textHash: box.capsules.entries.get(one.id)?.textHash ?? '',
    terms: keywordsOf(one),
    passages: [{ vector: vectors[texts.indexOf(one.assistantText)] as Float32Array, length: 40 }],
  }));
  await Promise.all([box.indexer.keywordIndex.add(rows), box.indexer.vectorIndex.add(rows)]);

  expect(await box.find('authentication broke')).toEqual(['login']);
  for (const mode of ['keyword', 'vector']) {
    expect(await box.find('deploy script', { mode, agentSessionId: 'rare' })).toEqual(['filler 17']);
  }

  box.capsules.erase([hash('filler 2048')]);
  await box.indexer.erase();
  expect(box.indexer.vectorIndex.sketches?.size).toBe(6000);
  expect(await box.find('authentication broke')).toEqual(['login']);
});

it('ranks a match in a small workspace fairly against those of a large one', async () => {
  const [large, small] = [rig(models), rig(models)];
  const others = Array.from({ length: 40 }, (_, n) => capsule(`other ${n}`, `Step ${n} is done.`, { source: 'note' }));
  large.capsules.put(...others, capsule('half', 'The webhook is registered.', { source: 'note' }));
  small.capsules.put(capsule('whole', 'The webhook signature is verified.', { source: 'note' }));
  const found = await large.find('webhook signature', { mode: 'keyword' }, [large.indexer, small.indexer]);
  expect(found).toEqual(['whole', 'half']);
});
