import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { packagePath } from '../../src/base/package-path.ts';
import { VERSION } from '../../src/base/version.ts';
import { type Sandbox, sandbox } from '../support/sandbox.ts';

const run = promisify(execFile);
/** npm as a user would run it, without what `npm run` adds for this checkout. */
const npmEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(?:registry|cache|userconfig)$)/i.test(name)),
);
const npm = (cwd: string, ...args: string[]) => run('npm', [...args, '--prefer-offline'], { cwd, env: npmEnv });

async function tarball(box: Sandbox) {
  await npm(packagePath(), 'pack', '--ignore-scripts', '--pack-destination', box.root);
  return join(box.root, `waymark-${VERSION}.tgz`);
}

it.each([
  ['the packed tarball', async (box: Sandbox) => [await tarball(box)]],
  ['a git URL', async () => ['--install-links', `git+${pathToFileURL(packagePath())}`]],
])('installs from %s, with one ONNX runtime, and does its main job', { timeout: 1_200_000 }, async (_, source) => {
  const box = sandbox();
  const prefix = join(box.root, 'prefix');
  await npm(box.root, 'install', '--global', '--prefix', prefix, ...(await source(box)));
  const waymark = async (...args: string[]) =>
    (await run(join(prefix, 'bin/waymark'), args, { cwd: box.project, env: box.env })).stdout;

  const folders = readdirSync(join(prefix, 'lib/node_modules/waymark'), { recursive: true }).map(String);
  expect(
    folders.filter((path) => /node_modules\/(?:onnxruntime-node|openai|@huggingface\/transformers)$/.test(path)),
  ).toEqual(['node_modules/onnxruntime-node']);

  await waymark('note', 'Invoices are numbered by the database, never by the app');
  expect(JSON.parse(await waymark('daemon', 'drain', '--json'))).toMatchObject({
    version: VERSION,
    pending: 0,
    modelsReady: true,
  });
  expect(await waymark('query', 'who assigns bill identifiers')).toContain('Invoices are numbered');
  expect(await waymark('demo')).toContain('[waymark]');
});
