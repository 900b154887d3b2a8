import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { download } from '../../src/inference/download.ts';
import { DEFAULT_ENCODER, PINNED } from '../../src/inference/manifest.ts';
import { modelSource } from '../../src/inference/model-source.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startProxy } from './proxy.ts';
import { setVariable } from './surroundings.ts';

const WEIGHTS = 'weights '.repeat(100_000);
const file = { path: 'model.onnx', bytes: WEIGHTS.length, sha256: createHash('sha256').update(WEIGHTS).digest('hex') };
const { signal } = new AbortController();

/** A hub on loopback, with one file's content by revision. */
async function startHub(revisions: Record<string, string>) {
  const asked: string[] = [];
  const server = createServer((request, response) => {
    const revision = request.url?.split('/')[4] ?? '';
    asked.push(revision);
    response.writeHead(revision in revisions ? 200 : 404).end(revisions[revision]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  setVariable('HF_ENDPOINT', url);
  const target = join(scratchFolder(), file.path);
  const get = () => download({ model: 'team/encoder', revision: 'abc', file, target }, () => {}, signal);
  return { url, asked, target, get };
}

test('a default model is asked for at the revision in the manifest', async () => {
  const { asked } = await startHub({});
  const source = modelSource(DEFAULT_ENCODER, scratchFolder(), () => true);
  await expect(source.obtain(() => {}, signal)).rejects.toThrow('could not be downloaded');
  expect(asked).toEqual([PINNED.get(DEFAULT_ENCODER)?.revision, 'main']);
});

test.each<[string, Record<string, string>]>([
  ['a hub whose main branch has moved', { abc: WEIGHTS, main: 'newer' }],
  ['a mirror that holds only the main branch', { main: WEIGHTS }],
])('the pinned file comes from %s', async (_, revisions) => {
  const { get, target } = await startHub(revisions);
  await get();
  expect(readFileSync(target, 'utf8')).toBe(WEIGHTS);
});

test('a main branch with other content is refused', async () => {
  const { get, target } = await startHub({ main: WEIGHTS.toUpperCase() });
  await expect(get()).rejects.toThrow('damaged');
  expect(existsSync(target)).toBe(false);
});

test('a download goes through the proxy, unless NO_PROXY names the hub', async () => {
  const { url, get } = await startHub({ abc: WEIGHTS });
  const tunnels = await startProxy(url);
  await get();
  expect(tunnels).toEqual([new URL(url).host]);
  setVariable('no_proxy', '127.0.0.1');
  await get();
  expect(tunnels).toHaveLength(1);
});
