import { spawn, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { packagePath } from '../../src/base/package-path.ts';
import { running } from '../support/processes.ts';
import { CLI, EVENTUALLY, type Sandbox, sandbox } from '../support/sandbox.ts';

const canMount = spawnSync('unshare', ['-rm', 'true']).status === 0;
const turn = (box: Sandbox, turnKey: string, assistantText = 'Done.') => ({
  ...box.session('s'),
  turnKey,
  userText: `Check the ${turnKey} invoice`,
  assistantText,
});

/** The arguments that make `unshare` run Node after `mount`, in a namespace of its own in which $0 is the data home. */
const after = (box: Sandbox, mount: string, ...args: string[]) => [
  '-rm',
  'sh',
  '-c',
  `${mount} && exec "$@"`,
  box.home.root,
  process.execPath,
  ...args,
];

describe.skipIf(!canMount)('on a real small or read-only file system', () => {
  it('acknowledges nothing that a full disk refused, still answers queries, and goes on once there is room', async () => {
    const box = sandbox({ models: false });
    const mount = `mount -t tmpfs -o size=8m tmpfs "$0" && echo '${readFileSync(box.home.config)}' > "$0/config.json"`;
    const child = spawn('unshare', after(box, mount, CLI, 'daemon'), { env: box.env });
    const rpc = createMessageConnection(child.stdout, child.stdin);
    rpc.listen();
    const { pid } = await rpc.sendRequest<{ pid: number }>('status');
    onTestFinished(async () => {
      child.kill('SIGKILL');
      process.kill(pid, 'SIGKILL');
      await expect.poll(() => running([pid]), EVENTUALLY).toEqual([]);
    });
    await rpc.sendRequest('recordTurn', turn(box, 'before'));
    await rpc.sendRequest('drain');

    const ballast = join(`/proc/${child.pid}/root`, box.home.root, 'ballast');
    expect(() => writeFileSync(ballast, Buffer.alloc(9 << 20))).toThrow('ENOSPC');
    await expect(rpc.sendRequest('recordTurn', turn(box, 'refused', 'Long. '.repeat(2000)))).rejects.toThrow(
      'the disk has room',
    );
    expect(await rpc.sendRequest('query', { directory: box.project, text: 'invoice' })).toMatchObject([
      { turnKey: 'before' },
    ]);

    rmSync(ballast);
    await rpc.sendRequest('recordTurn', turn(box, 'after'));
    expect(await rpc.sendRequest('drain')).toEqual({ pending: 0 });
    expect(await rpc.sendRequest('export', { all: true })).toMatchObject([{ turnKey: 'before' }, { turnKey: 'after' }]);
  });

  it('names a read-only home at the command line, and lets the agent go on', () => {
    const box = sandbox({ models: false });
    const run = (input: string, ...args: string[]) =>
      spawnSync('unshare', after(box, 'mount --bind -o ro "$0" "$0"', ...args), {
        env: box.env,
        cwd: box.project,
        input,
        encoding: 'utf8',
      });
    expect(run('', CLI, 'list')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`${box.home.root} cannot be written`),
    });
    const payload = JSON.stringify({ session_id: 's', cwd: box.project, prompt: 'Hello' });
    expect(run(payload, packagePath('dist/hook.cjs'), 'claude', 'UserPromptSubmit')).toMatchObject({
      status: 0,
      stdout: '',
    });
  });
});

it('leaves a workspace of a newer format untouched, says so, and serves the others', async () => {
  const box = sandbox({ models: false });
  await box.request('recordTurn', turn(box, 'first'));
  const folder = join(box.home.workspaces, (await box.capsules())[0].workspaceId);
  await box.stop();
  const manifest = join(folder, 'workspace.json');
  writeFileSync(manifest, JSON.stringify({ ...JSON.parse(readFileSync(manifest, 'utf8')), v: 99 }));
  const contents = () =>
    readdirSync(folder)
      .filter((name) => name.includes('.json'))
      .map((name) => readFileSync(join(folder, name), 'utf8'));
  const before = contents();

  await expect(box.request('recordTurn', turn(box, 'second'))).rejects.toThrow('newer Waymark');
  await box.request('recordTurn', { ...turn(box, 'elsewhere'), directory: box.repository('other') });
  expect(await box.capsules()).toMatchObject([{ turnKey: 'elsewhere' }]);
  expect((await box.request('status', {})).problems).toContainEqual(expect.stringContaining('format 99'));
  expect(contents()).toEqual(before);
});

it('restores from the journal a capsule whose line was damaged in mid-file', async () => {
  const box = sandbox({ models: false });
  for (const key of ['one', 'two', 'three']) await box.request('recordTurn', turn(box, key));
  const before = await box.capsules();
  await box.stop();
  const log = join(box.home.workspaces, before[0].workspaceId, 'capsules.jsonl');
  writeFileSync(log, readFileSync(log, 'utf8').replace('"turnKey":"two"', '\0'.repeat(15)));

  await box.request('list', { directory: box.project });
  expect((await box.capsules()).map(({ id }) => id)).toEqual(before.map(({ id }) => id));
  expect((await box.request('status', {})).problems).toContainEqual(expect.stringContaining('1 damaged line'));
  expect(await box.request('query', { directory: box.project, text: 'two invoice' })).toContainEqual(
    expect.objectContaining({ turnKey: 'two' }),
  );
});

it('compresses a journal that has been silent for a day, closing its last turn and dropping nothing', async () => {
  const box = sandbox({ models: false });
  await box.request('recordTurn', turn(box, 'first'));
  await box.request('checkTurn', { ...box.session('s'), text: 'Now the receipts' });
  await box.request('recordTool', { ...box.session('s'), call: { name: 'bash', id: 'c', command: 'ls receipts' } });
  const journal = join(box.home.workspaces, (await box.capsules())[0].workspaceId, 'journal');
  await box.stop();
  spawnSync('touch', ['-t', '202001010000', ...readdirSync(journal)], { cwd: journal });

  expect((await box.capsules()).filter(({ source }) => source === 'turn')).toMatchObject([
    { turnKey: 'first' },
    { interrupted: true },
  ]);
  expect(readdirSync(journal)).toEqual([expect.stringMatching(/\.jsonl\.gz$/)]);
  expect(box.filesHolding('ls receipts')).toContainEqual(expect.stringMatching(/\.gz$/));
});
