import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { packagePath } from '../../../src/base/package-path.ts';
import { type Sandbox, sandbox } from '../../support/sandbox.ts';

/** The CLI of a copy of the package that has none of LanceDB's builds, or only damaged ones. */
function installation(box: Sandbox, isDamaged: boolean) {
  const copy = join(box.root, 'copy');
  mkdirSync(join(copy, 'node_modules'), { recursive: true });
  for (const name of ['dist', 'package.json']) cpSync(packagePath(name), join(copy, name), { recursive: true });
  const packages = readdirSync(packagePath('node_modules')).filter((name) => name !== '@lancedb');
  for (const path of ['models', ...packages.map((name) => join('node_modules', name))]) {
    symlinkSync(packagePath(path), join(copy, path));
  }
  for (const name of isDamaged ? readdirSync(packagePath('node_modules', '@lancedb')) : []) {
    box.write(join(copy, 'node_modules', '@lancedb', name, 'index.node'), 'cut short');
  }
  return (...args: string[]) =>
    promisify(execFile)(process.execPath, [join(copy, 'dist/cli.js'), ...args], {
      cwd: box.project,
      env: box.env,
    }).catch((error) => error);
}

it.each([false, true])('says that LanceDB is unusable (damaged: %s), and keeps the index', async (isDamaged) => {
  const box = sandbox({ models: false });
  await box.cli(['note', 'Invoices are numbered by the database']);
  await box.drain();
  await box.stop();
  const index = box.filesHolding('"generation"');
  const cli = installation(box, isDamaged);

  for (const args of [['query', 'invoices'], ['list', '--symbol', 'invoices'], ['reindex']]) {
    expect(await cli(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining("LanceDB's build") });
  }
  await expect(box.request('query', { all: true, text: 'invoices' })).rejects.toMatchObject({ code: -32000 });
  expect((await cli('daemon', 'status')).stdout).toContain("LanceDB's build");
  expect((await cli('doctor')).stdout).toContain("LanceDB's build");
  expect(index).not.toEqual([]);
  expect(box.filesHolding('"generation"')).toEqual(index);
});

it('says that search by meaning cannot run without the encoder', async () => {
  const box = sandbox({ models: false });
  await box.cli(['note', 'Invoices are numbered by the database']);
  await box.drain();
  const stderr = expect.stringContaining('Search by meaning cannot run');
  expect(await box.cli(['query', 'invoices', '--mode', 'vector'])).toMatchObject({ code: 1, stdout: '', stderr });
});
