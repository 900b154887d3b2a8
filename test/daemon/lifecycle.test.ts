import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packagePath } from '../../src/base/package-path.ts';
import { VERSION } from '../../src/base/version.ts';
import { childrenOf, running } from '../support/processes.ts';
import { EVENTUALLY, type Sandbox, sandbox } from '../support/sandbox.ts';

const pidOf = async (box: Sandbox) => (await box.request('status', {})).pid;
const untilGone = (pids: number[]) => expect.poll(() => running(pids), EVENTUALLY).toEqual([]);
const turn = (box: Sandbox) => ({ ...box.session('s'), userText: 'Rename the flag', assistantText: 'Renamed it.' });

it('leaves when idle, and takes its inference child along', async () => {
  const box = sandbox();
  await box.warm();
  const pid = await pidOf(box);
  const children = childrenOf(pid);
  expect(children).not.toEqual([]);
  box.configure({ daemon: { idleMinutes: 0.01 } });
  await untilGone([pid, ...children]);
  expect(await box.json('daemon', 'stop')).toEqual({ stopped: false });
});

it('leaves when its home is deleted, and does not bring it back', async () => {
  const box = sandbox({ models: false });
  await box.request('recordTurn', turn(box));
  await box.drain();
  const pid = await pidOf(box);
  rmSync(box.home.root, { recursive: true, maxRetries: 5 });
  await untilGone([pid]);
  expect(existsSync(box.home.root)).toBe(false);
});

it.each(['SIGTERM', 'SIGINT'] as const)('drains before it leaves on %s', async (signal) => {
  const box = sandbox({ models: false });
  await box.request('recordTurn', turn(box));
  const pid = await pidOf(box);
  process.kill(pid, signal);
  await untilGone([pid]);
  expect(box.filesHolding('Renamed it.')).toContainEqual(expect.stringContaining('capsules.jsonl'));
});

it('starts over a stale socket, lock and lease, and leaves no more than one of each', async () => {
  const box = sandbox({ models: false });
  const first = await pidOf(box);
  await box.kill();
  expect(await pidOf(box)).not.toBe(first);
  expect(readdirSync(join(box.home.root, 'run')).filter((name) => name !== 'tmp')).toHaveLength(3);
});

it('serves a request that arrives while it is stopping through its successor', async () => {
  const box = sandbox({ models: false });
  const first = await pidOf(box);
  await box.request('stop', {});
  expect(await pidOf(box)).not.toBe(first);
});

it('works from a home whose path is too long for a socket', async () => {
  const box = sandbox({ models: false });
  const env = { WAYMARK_HOME: join(box.root, 'a long name, ünïcode too '.repeat(6).trim()) };
  expect(await box.cli(['daemon', 'drain'], { env })).toMatchObject({ code: 0 });
  expect(await box.cli(['daemon', 'stop'], { env })).toMatchObject({ stdout: 'The daemon has stopped.\n' });
});

it("keeps LanceDB's temporary files out of the system's folder, even when it is killed", async () => {
  const box = sandbox({ models: false });
  const env = { TMPDIR: join(box.root, 'tmp') };
  mkdirSync(env.TMPDIR);
  await box.cli(['note', 'Invoices are numbered by the database'], { env });
  expect((await box.cli(['query', 'invoices'], { env })).stdout).toContain('numbered');
  await box.kill();
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});

it('is replaced once by a newer client, and never by an older one', async () => {
  const box = sandbox({ models: false });
  const newer = join(box.root, 'newer');
  mkdirSync(newer);
  for (const name of ['dist', 'package.json']) cpSync(packagePath(name), join(newer, name), { recursive: true });
  for (const name of ['node_modules', 'models']) symlinkSync(packagePath(name), join(newer, name));
  for (const name of readdirSync(join(newer, 'dist')).filter((file) => file.endsWith('.cjs'))) {
    const path = join(newer, 'dist', name);
    writeFileSync(path, readFileSync(path, 'utf8').replace(`version="${VERSION}"`, 'version="99.0.0"'));
  }
  const asNewer = () =>
    JSON.parse(
      `${execFileSync(process.execPath, [join(newer, 'dist/cli.js'), 'daemon', 'drain', '--json'], { env: box.env })}`,
    );

  const old = await box.json('daemon', 'drain');
  const { pid, version } = asNewer();
  expect([old.version, version]).toEqual([VERSION, '99.0.0']);
  expect([await box.json('daemon', 'drain'), asNewer(), await box.json('daemon', 'drain')]).toMatchObject([
    { pid },
    { pid },
    { pid },
  ]);
  await untilGone([old.pid]);
});
