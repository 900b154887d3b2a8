import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { packagePath } from '../../src/base/package-path.ts';
import { socketPath } from '../../src/client/address.ts';
import { running } from '../support/processes.ts';
import { EVENTUALLY, type Sandbox, sandbox } from '../support/sandbox.ts';

/** Starts a daemon as it looks from another machine: under another name, and with no socket that answers. */
async function daemonElsewhere(box: Sandbox): Promise<number> {
  const rename = box.write(join(box.root, 'rename.cjs'), "require('node:os').hostname = () => 'attic';");
  const { stdout } = await box.cli(['daemon', 'drain', '--json'], { env: { NODE_OPTIONS: `--require ${rename}` } });
  const { pid } = JSON.parse(stdout);
  onTestFinished(() => {
    if (running([pid]).length > 0) process.kill(pid, 'SIGKILL');
  });
  rmSync(socketPath(box.home));
  return pid;
}

it('names the machine that has the home, leaves its daemon be, and takes over once that has stopped', async () => {
  const box = sandbox({ models: false });
  const pid = await daemonElsewhere(box);
  const refusal = { code: 1, stderr: expect.stringContaining('in use by another machine, attic') };
  expect(await Promise.all([box.cli(['list']), box.cli(['daemon', 'status'])])).toMatchObject([refusal, refusal]);
  expect((await box.cli(['doctor'])).stdout).toContain('attic');

  const contender = spawnSync(process.execPath, [packagePath('dist', 'daemon.js')], { env: box.env, timeout: 60_000 });
  expect([contender.status, running([pid])]).toEqual([0, [pid]]);

  process.kill(pid, 'SIGTERM');
  await expect.poll(() => running([pid]), EVENTUALLY).toEqual([]);
  expect((await box.request('status', {})).pid).not.toBe(pid);
});

it('takes the home from a machine that died, or from itself under an earlier name', async () => {
  const box = sandbox({ models: false });
  process.kill(await daemonElsewhere(box), 'SIGKILL');
  expect(await box.cli(['list'])).toMatchObject({ code: 0 });
  expect(readdirSync(join(box.home.root, 'run')).join()).not.toContain('attic');
});

it('shows the status without starting a daemon', async () => {
  const box = sandbox({ models: false });
  expect(await box.json('daemon', 'status')).toEqual({ running: false, problems: [] });
  expect(existsSync(join(box.home.root, 'run'))).toBe(false);
  const { pid } = await box.request('status', {});
  expect(await box.json('daemon', 'status')).toMatchObject({ running: true, pid });
});
