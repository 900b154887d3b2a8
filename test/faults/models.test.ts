import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pino } from 'pino';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { packagePath } from '../../src/base/package-path.ts';
import { DEFAULT_ENCODER } from '../../src/inference/manifest.ts';
import { createModels } from '../../src/inference/models.ts';
import type { Models } from '../../src/inference/types.ts';
import { type Settings, settingsSchema } from '../../src/protocol/settings.ts';
import { realModels, SHARED_MODELS } from '../inference/real-models.ts';
import { setVariable, skipTime } from '../inference/surroundings.ts';
import { scratchFolder } from '../support/scratch.ts';

const ENCODER_FOLDER = join(SHARED_MODELS, DEFAULT_ENCODER);
const WEIGHTS = 'onnx/model_quantized.onnx';
const PATIENT = { timeout: 120_000, interval: 100 };

beforeAll(async () => (await realModels()).close());

function open(folder: string, chosen: Partial<Settings['models']> = {}): Models {
  const settings = (): Settings => settingsSchema.parse({ models: chosen });
  const models = createModels({ folder, settings, log: pino({ enabled: false }) });
  onTestFinished(() => models.close());
  return models;
}

function copyOfEncoder(target = scratchFolder()): string {
  cpSync(ENCODER_FOLDER, target, { recursive: true });
  return target;
}

/** A hub on loopback that serves the real encoder under any name, unless told to misbehave. */
async function startHub(): Promise<{ requests: number; fault?: 'offline' | 'cut' | 'portal' }> {
  const hub: Awaited<ReturnType<typeof startHub>> = { requests: 0 };
  const server = createServer((request, response) => {
    hub.requests++;
    if (hub.fault === 'offline') return void request.socket.destroy();
    if (hub.fault === 'portal') return void response.end('<h1>Sign in to the network</h1>');
    const bytes = readFileSync(join(ENCODER_FOLDER, request.url?.split(/\/resolve\/\w+\//)[1] ?? ''));
    response.setHeader('content-length', bytes.length);
    if (hub.fault === 'cut') response.write(bytes.subarray(0, 9999), () => request.socket.destroy());
    else response.end(bytes);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  setVariable('HF_ENDPOINT', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  return hub;
}

const filesIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => statSync(join(folder, name)).isFile());

function inferenceChildren(): { pid: number; parent: number }[] {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' }).split('\n');
  const fields = rows.filter((row) => row.endsWith('inference.js')).map((row) => row.trim().split(/ +/));
  return fields.map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

const childrenOf = (pid = process.pid): number[] =>
  inferenceChildren().flatMap((child) => (child.parent === pid ? child.pid : []));

describe('downloading', () => {
  test.each(['offline', 'cut', 'portal'] as const)('survives a network fault (%s) and retries later', async (fault) => {
    const [hub, folder] = [await startHub(), scratchFolder()];
    hub.fault = fault;
    const models = open(folder);
    expect(await models.load()).toBe(false);
    expect(models).toMatchObject({ state: 'unavailable', problem: expect.stringMatching(/downloaded.*keyword/) });
    expect(filesIn(folder)).toEqual([]);

    hub.fault = undefined;
    expect([await models.read('hi', 'interactive'), await models.load(), hub.requests]).toEqual([null, false, 1]);
    skipTime(60_000);
    expect(await models.load()).toBe(true);
    expect(models.problem).toBeUndefined();
  });

  test('shows progress, holds up no prompt, and can share its cache', async () => {
    const [, folder] = [await startHub(), scratchFolder()];
    const [first, second] = [open(folder), open(folder)];
    expect(await first.read('hi', 'interactive')).toBeNull();
    const progress = new Set<number | undefined>();
    const watcher = setInterval(() => progress.add(first.download?.totalBytes), 0);
    expect(await Promise.all([first.load(), second.load()])).toEqual([true, true]);
    clearInterval(watcher);
    expect(progress).toContain(statSync(join(ENCODER_FOLDER, WEIGHTS)).size);
    expect(filesIn(folder)).toHaveLength(2);
  });

  test('replaces a truncated file, but only once downloads are allowed', async () => {
    const [hub, folder] = [await startHub(), scratchFolder()];
    truncateSync(join(copyOfEncoder(join(folder, DEFAULT_ENCODER)), WEIGHTS), 1_000_000);
    const chosen = { download: false };
    const models = open(folder, chosen);
    expect([await models.load(), await models.rerank('a', ['b']), hub.requests]).toEqual([false, null, 0]);
    expect(models.problem).toContain('models.download is false');
    chosen.download = true;
    expect([await models.load(), hub.requests]).toEqual([true, 1]);
  });

  test('fetches another encoder by name, and again if its file will not load', async () => {
    const [, folder] = [await startHub(), scratchFolder()];
    truncateSync(join(copyOfEncoder(join(folder, 'team/encoder')), WEIGHTS), 1_000_000);
    const models = open(folder, { encoder: 'team/encoder' });
    expect(await models.load()).toBe(false);
    skipTime(60_000);
    expect([await models.load(), models.encoderId]).toEqual([true, 'team/encoder']);
  });
});

test('passages are read with no encoder and no download, just as they are beside the encoder', async () => {
  const hub = await startHub();
  const passages = Array.from({ length: 40 }, (_, i) => ({ voice: 'user' as const, text: `Keep ${i} replicas` }));
  const [offline, online] = [open(scratchFolder(), { download: false }), open(scratchFolder())];
  const alone = await offline.readPassages(passages, 'background');
  expect(alone).toHaveLength(40);
  expect([await online.readPassages(passages, 'interactive'), hub.requests]).toEqual([alone, 0]);
  await expect.poll(childrenOf, PATIENT).toEqual([]);

  await online.load();
  expect([await online.readPassages(passages, 'interactive'), childrenOf().length]).toEqual([alone, 1]);
  expect(await online.readPassages(passages, 'background')).toEqual(alone);
});

describe('an encoder in a folder', () => {
  test('takes over when the setting changes, under a new id, and prompts are read as before', async () => {
    const folder = copyOfEncoder();
    const chosen = { encoder: DEFAULT_ENCODER };
    const models = open(SHARED_MODELS, chosen);
    await models.load();
    chosen.encoder = folder;
    expect(models).toMatchObject({ state: 'cold', encoderId: expect.stringContaining(folder) });
    await models.load();
    const reading = await models.read('ugh, it is STILL broken, this is so annoying', 'interactive');
    expect(reading).toMatchObject({ pushback: true, emotion: { label: 'frustration' } });
    await vi.waitUntil(() => childrenOf().length === 1, PATIENT);
  });

  test('is reported and left alone when it is missing or damaged', async () => {
    const folder = copyOfEncoder();
    writeFileSync(join(folder, WEIGHTS), 'not a model');
    const [missing, damaged] = [open(folder, { encoder: join(folder, 'gone') }), open(folder, { encoder: folder })];
    expect([await missing.load(), await damaged.load()]).toEqual([false, false]);
    expect(missing.problem).toContain('No model.onnx was found');
    expect(damaged.problem).toContain('could not be loaded');
    expect([filesIn(folder).length, childrenOf()]).toEqual([2, []]);
  });
});

describe.skipIf(process.platform === 'win32')('the child', () => {
  const killChildren = (): void => {
    for (const pid of childrenOf()) process.kill(pid, 'SIGKILL');
  };

  test('is restarted when killed, and background work under way is finished', async () => {
    const models = open(SHARED_MODELS);
    await models.load();
    const vectors = models.embed(['one', 'two', 'three'], 'background');
    killChildren();
    expect(await vectors).toHaveLength(3);
    expect(childrenOf()).toHaveLength(1);
  });

  test('is given a rest when it keeps dying', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const models = open(SHARED_MODELS);
    while (await models.load()) {
      killChildren();
      await models.embed(['notice the death'], 'interactive');
    }
    expect([models.problem, childrenOf()]).toEqual([expect.stringContaining('keeps dying'), []]);
    skipTime(120_000);
    expect(await models.load()).toBe(true);
  });

  test('is joined by a second for bulk work, which leaves afterwards', async () => {
    const models = open(SHARED_MODELS);
    await models.load();
    const resident = childrenOf();
    await models.embed(Array(30).fill('a passage'), 'background');
    expect(childrenOf()).toHaveLength(2);
    await expect.poll(childrenOf, PATIENT).toEqual(resident);
  });

  test.each(['is killed', 'has nothing left to do'])('ends when its parent %s', async (ending) => {
    const helper = JSON.stringify(packagePath('test/inference/real-models.ts'));
    const script = `await (await import(${helper})).realModels(); console.log('ready'); process.stdin.resume();`;
    const parent = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '--eval', script]);
    onTestFinished(() => void parent.kill());
    await once(parent.stdout, 'data');
    const [child] = childrenOf(parent.pid);
    expect(child).toBeDefined();
    if (ending === 'is killed') parent.kill('SIGKILL');
    else parent.stdin.end();
    await vi.waitUntil(() => !inferenceChildren().some(({ pid }) => pid === child), PATIENT);
  });
});
