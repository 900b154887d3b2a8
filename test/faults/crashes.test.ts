import { readdirSync, readFileSync, truncateSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { Connection } from '../../src/client/connection.ts';
import { childrenOf, running } from '../support/processes.ts';
import { EVENTUALLY, type Sandbox, sandbox } from '../support/sandbox.ts';

const delays = (count: number, max: number) =>
  fc.sample(fc.integer({ min: 0, max }).map(Number), { seed: 2026, numRuns: count, unbiased: true });

const turn = (box: Sandbox, n: number) => ({
  ...box.session(`s${n % 3}`),
  turnKey: `k${n}`,
  userText: `Look into the parser fault marker${n}x`,
  assistantText: n % 5 === 0 ? 'Fixed and committed.' : 'Fixed.',
});

/** Runs `work` on a connection of its own, and kills the daemon under it after a delay. */
async function killDuring(box: Sandbox, delayMs: number, work: (connection: Connection) => Promise<unknown>) {
  const { pid } = await box.request('status', {});
  const connection = (await Connection.open(box.home)) as Connection;
  const working = work(connection).catch(() => {});
  await sleep(delayMs);
  const family = [pid, ...childrenOf(pid)];
  await box.kill();
  await working;
  return family;
}

async function found(box: Sandbox, n: number) {
  const hits = await box.request('query', { directory: box.project, text: `marker${n}x`, limit: 20, rerank: false });
  return hits.filter(({ turnKey }) => turnKey === `k${n}`).length;
}

it('keeps every acknowledged turn exactly once through 50 kills, and leaves no process behind', {
  timeout: 900_000,
}, async () => {
  const box = sandbox();
  const acknowledged: number[] = [];
  const started: number[] = [];
  let next = 0;
  for (const delayMs of delays(50, 900)) {
    const family = await killDuring(box, delayMs, async (connection) => {
      for (;;) {
        // A turn whose answer was lost is sent again, as a client would.
        await connection.request('recordTurn', turn(box, next));
        acknowledged.push(next++);
        await sleep(30);
      }
    });
    started.push(...family);
  }

  const keys = (await box.capsules()).flatMap(({ turnKey }) => turnKey ?? []).filter((key) => key !== `k${next}`);
  expect(acknowledged.length).toBeGreaterThan(50);
  expect(keys.sort()).toEqual(acknowledged.map((n) => `k${n}`).sort());
  for (const n of acknowledged) expect([n, await found(box, n)]).toEqual([n, 1]);
  await expect.poll(() => running(started), EVENTUALLY).toEqual([]);
});

it('survives kills during reindex and forget, and finishes the forgetting by itself', async () => {
  const box = sandbox();
  const all = Array.from({ length: 30 }, (_, n) => n);
  for (const n of all) await box.request('recordTurn', turn(box, n));
  const capsules = await box.capsules();
  const asked: number[] = [];
  for (const [n, delayMs] of delays(6, 250).entries()) {
    await killDuring(box, delayMs, (connection) => connection.request('reindex', { directory: box.project }));
    await box.drain();
    const { id } = capsules.find(({ turnKey }) => turnKey === `k${n}`);
    await killDuring(box, delayMs / 2, (connection) => connection.request('forget', { ids: [id] }));
    asked.push(n);
  }

  const kept = new Set((await box.capsules()).map(({ turnKey }) => turnKey));
  const erased = all.filter((n) => !kept.has(`k${n}`));
  expect(erased).not.toEqual([]);
  expect(asked).toEqual(expect.arrayContaining(erased));
  for (const n of all) expect([n, await found(box, n)]).toEqual([n, erased.includes(n) ? 0 : 1]);
  expect(erased.flatMap((n) => box.filesHolding(`marker${n}x`))).toEqual([]);
});

it('survives a kill while the index is being compacted', async () => {
  const box = sandbox({ models: false });
  await box.request('recordTurn', turn(box, 0));
  const [{ workspaceId }] = await box.capsules();
  const { pid } = await box.request('status', {});
  const index = join(box.home.workspaces, workspaceId, 'lancedb');
  // Once a table is built, only its compaction writes among its text indices.
  const folder = readdirSync(index, { recursive: true, encoding: 'utf8' }).find((path) => path.endsWith('_indices'));
  const watcher = watch(join(index, `${folder}`)).once('change', () => process.kill(pid, 'SIGKILL'));
  onTestFinished(() => watcher.close());

  const connection = (await Connection.open(box.home)) as Connection;
  const acknowledged = [0];
  const writing = async () => {
    for (let n = 1; n < 200; n++) {
      await connection.request('recordTurn', turn(box, n));
      acknowledged.push(n);
      await connection.request('drain', {});
    }
  };
  await expect(writing()).rejects.toThrow();
  await box.client.close();
  await box.drain();
  for (const n of acknowledged) expect([n, await found(box, n)]).toEqual([n, 1]);
});

it('loses nothing to a torn last line in the capsule log, and only that line in a journal', async () => {
  const box = sandbox({ models: false });
  for (const n of [0, 3, 6]) await box.request('recordTurn', turn(box, n));
  const before = await box.capsules();
  await box.stop();
  const folder = join(box.home.workspaces, before[0].workspaceId);
  const tear = (path: string) => truncateSync(path, readFileSync(path).length - 25);

  tear(join(folder, 'capsules.jsonl'));
  expect((await box.capsules()).map(({ id }) => id)).toEqual(before.map(({ id }) => id));
  await box.stop();

  tear(join(folder, 'journal', `${readdirSync(join(folder, 'journal'))[0]}`));
  await box.request('recordTurn', turn(box, 9));
  expect((await box.capsules()).map(({ turnKey }) => turnKey)).toEqual(['k0', 'k3', 'k6', 'k9']);
});
