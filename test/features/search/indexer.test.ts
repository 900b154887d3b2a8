import { readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, it, vi } from 'vitest';
import { hash } from '../../../src/base/hash.ts';
import { realModels } from '../../inference/real-models.ts';
import { capsule, rig } from './rig.ts';

const models = await realModels();
afterAll(() => models.close());
afterEach(() => vi.restoreAllMocks());

const TEXTS = {
  cache: 'The price list is kept in Redis for five minutes.',
  login: 'Signing in failed since the cookie was written after the redirect.',
  export: 'Invoices can be downloaded as a spreadsheet.',
};
const three = () => Object.entries(TEXTS).map(([name, text]) => capsule(name, text));

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

async function filled() {
  const box = rig(models);
  box.capsules.put(...three());
  await box.drain();
  return box;
}

/** Counts the passes of the real encoder. */
function countPasses() {
  const spies = [vi.spyOn(models, 'embed'), vi.spyOn(models, 'read')];
  return () => spies.reduce((sum, spy) => sum + spy.mock.calls.length, 0);
}

it('reads emotions in the passes that embed a turn, and embeds nothing twice', async () => {
  const passes = countPasses();
  const box = await filled();
  expect(passes()).toBe(6);
  const stored = box.capsules.get(hash('login'));
  expect(stored).toMatchObject({ userEmotion: { label: expect.any(String) }, pushback: false });
  expect(stored?.assistantEmotion).toBeDefined();

  if (stored) box.capsules.put({ ...stored, supersededBy: hash('cache') });
  await box.drain();
  await (await box.reopen()).drain();
  expect(passes()).toBe(6);
});

it('starts with a finished index without reading the log or opening LanceDB', async () => {
  const box = await (await filled()).reopen();
  const entries = vi.spyOn(box.capsules, 'entries', 'get');
  box.indexer.wake();
  expect(box.background.pending()).toBe(0);
  expect(entries).not.toHaveBeenCalled();
});

it('serves only the latest text of a revised capsule, once', async () => {
  const box = await filled();
  box.capsules.put(capsule('cache', 'The price list is kept in Memcached.'));
  box.capsules.remove([hash('export')]);
  await box.drain();
  expect(await box.find('redis invoices', { mode: 'keyword' })).toEqual([]);
  expect(await box.find('price list')).toEqual(['cache']);
});

it('keeps its files few and its rows in proportion through many small writes and revisions', async () => {
  const box = await filled();
  for (let revision = 0; revision < 60; revision++) {
    box.capsules.put(capsule('cache', `Kept for ${revision} minutes.`));
    await box.background.drain('keywords');
  }
  await box.drain();
  expect(await box.indexer.keywordIndex.table.count()).toBeLessThan(20);
  expect(filesIn(box.workspace.path('lancedb')).length).toBeLessThan(150);
  expect(await box.find('59 minutes')).toEqual(['cache']);
  expect(await box.find('authentication broke', { mode: 'vector', limit: 1 })).toEqual(['login']);
});

it('makes torn sketches again from the table, without the encoder', async () => {
  const first = await filled();
  truncateSync(first.indexer.vectorIndex.table.sidecar('signs') ?? '', 100);
  const box = await first.reopen();
  const passes = countPasses();
  await box.drain();
  expect(passes()).toBe(0);
  expect(box.indexer.vectorIndex.sketches?.size).toBe(3);
});

it('embeds everything again for another encoder, and never compares the vectors of two', async () => {
  const box = await filled();
  vi.spyOn(models, 'encoderId', 'get').mockReturnValue('another');
  expect(await box.find('authentication broke')).toEqual([]);
  await box.drain();
  expect(await box.find('authentication broke', { limit: 1 })).toEqual(['login']);
  expect(await box.indexer.vectorIndex.table.count()).toBe(6);
});

it('leaves no byte of an erased vector on disk, and keeps the others without embedding them again', async () => {
  const box = await filled();
  const [vector = new Float32Array()] = (await models.embed([TEXTS.login], 'interactive')) ?? [];
  const traces = [Buffer.from(vector.buffer, vector.byteOffset, 32), Buffer.from(hash('login'), 'hex')];
  const holding = () =>
    traces.map((bytes) => filesIn(box.workspace.path('lancedb')).some((path) => readFileSync(path).includes(bytes)));
  expect(holding()).toEqual([true, true]);
  const before = filesIn(box.workspace.path('lancedb')).filter((path) => !path.endsWith('.json'));

  const passes = countPasses();
  box.capsules.erase([hash('login')]);
  await box.indexer.erase();
  await box.drain();
  expect(passes()).toBe(0);
  expect(holding()).toEqual([false, false]);
  // Text is stored compressed, so no search can show it gone: every file that held it must be.
  expect(filesIn(box.workspace.path('lancedb')).filter((path) => before.includes(path))).toEqual([]);
  expect(await box.indexer.keywordIndex.table.count()).toBe(2);
  expect(await box.find('download bills for Excel', { mode: 'vector', limit: 1 })).toEqual(['export']);
});

describe.each(['while it runs', 'between runs'])('an index damaged %s', (when) => {
  const spoil = (part: RegExp, content: (size: number) => Buffer) => (folder: string) => {
    const paths = filesIn(folder).filter((path) => part.test(path));
    expect(paths).not.toEqual([]);
    for (const path of paths) writeFileSync(path, content(statSync(path).size));
  };
  const noise = (size: number) => Buffer.alloc(size, 'garbage');

  it.each([
    ['deleted', (folder: string) => rmSync(folder, { recursive: true })],
    ['overwritten', spoil(/./, noise)],
    ['with empty manifests, as after a power cut', spoil(/\.manifest$/, () => Buffer.alloc(0))],
    ['with broken data files', spoil(/\/data\//, noise)],
    ['with a broken text index', spoil(/_indices/, noise)],
  ])('is built again by itself: %s', async (_, damage) => {
    const first = await filled();
    damage(first.workspace.path('lancedb'));
    const box = when === 'between runs' ? await first.reopen() : first;
    expect(await box.find('cookie')).toEqual(['login']);
    box.capsules.put(capsule('search', 'Typos in product names are forgiven.'));
    await box.drain();
    expect(await box.find('typos')).toEqual(['search']);
    expect(await box.find('authentication broke', { mode: 'vector', limit: 1 })).toEqual(['login']);
  });
});

it('finds capsules that a full disk keeps out of the index, and refuses when they are too many', async () => {
  const box = await filled();
  await box.background.stop();
  vi.spyOn(box.indexer.keywordIndex, 'add').mockRejectedValue(new Error('ENOSPC: no space left on device'));
  box.capsules.put(capsule('queue', 'Redis holds the mail queue too.'));
  expect((await box.find('Redis', { mode: 'keyword' })).sort()).toEqual(['cache', 'queue']);
  box.capsules.put(...Array.from({ length: 1000 }, (_, number) => capsule(`filler ${number}`, 'Done.')));
  await expect(box.find('Redis', { mode: 'keyword' })).rejects.toThrow(/Search cannot run.*ENOSPC/);
});
