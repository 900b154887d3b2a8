import { execFileSync } from 'node:child_process';
import { cpSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packagePath } from '../../src/base/package-path.ts';
import { isNewer } from '../../src/client/newer.ts';
import { running } from '../support/processes.ts';
import { EVENTUALLY, sandbox } from '../support/sandbox.ts';

it('orders versions by semver and then by build', () => {
  const ordered = ['0.9.1+9', '0.10.0-beta.2', '0.10.0', '0.10.0+9', '0.10.0+10'];
  for (const [at, one] of ordered.entries())
    expect(ordered.map((other) => isNewer(one, other))).toEqual(ordered.map((_, to) => at > to));
  expect(isNewer('latest', '0.1.0')).toBe(false);
});

it('is replaced once by a later build of its version, and leaves when its own files are replaced', async () => {
  const box = sandbox({ models: false });
  const later = join(box.root, 'later');
  for (const name of ['dist', 'package.json']) cpSync(packagePath(name), join(later, name), { recursive: true });
  for (const name of ['node_modules', 'models']) symlinkSync(packagePath(name), join(later, name));
  const pid = async () => {
    const status = await box.request('status', {});
    await box.client.close();
    return status.pid;
  };
  const askAsLater = () =>
    execFileSync(process.execPath, [join(later, 'dist/cli.js'), 'rules'], { env: box.env, cwd: box.project });

  const first = await pid();
  askAsLater();
  const second = await pid();
  await box.json('rules');
  askAsLater();
  expect([first === second, await pid()]).toEqual([false, second]);
  utimesSync(join(later, 'dist/daemon.js'), 1, 1);
  await expect.poll(() => running([first, second]), EVENTUALLY).toEqual([]);
});
