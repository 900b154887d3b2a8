import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, it } from 'vitest';
import { packagePath } from '../src/base/package-path.ts';

/** What each folder of src may import, besides itself and `base`. */
const MAY_IMPORT = {
  base: [],
  protocol: [],
  text: [],
  rpc: [],
  agents: ['protocol'],
  analysis: ['protocol'],
  guard: ['protocol', 'analysis'],
  inference: ['protocol', 'text'],
  store: ['protocol'],
  memory: ['protocol', 'analysis', 'inference', 'store'],
  learning: ['protocol', 'analysis', 'inference', 'store'],
  sync: ['protocol', 'analysis', 'store'],
  client: ['protocol', 'rpc'],
  daemon: [
    'protocol',
    'rpc',
    'agents',
    'analysis',
    'guard',
    'inference',
    'store',
    'memory',
    'learning',
    'sync',
    'client',
  ],
  mcp: ['protocol', 'client', 'agents'],
  dashboard: ['protocol', 'client', 'agents'],
  cli: ['protocol', 'rpc', 'analysis', 'client', 'agents', 'mcp', 'dashboard'],
};

/** A backtest stores nothing, so it runs the guard in the command's own process. */
const EXEMPT = ['cli/commands/guard/backtest.ts'];

const source = packagePath('src');
const files = readdirSync(source, { recursive: true })
  .map(String)
  .filter((file) => /\.tsx?$/.test(file));
const folderOf = (file: string) => file.split('/')[0];

function importsOf(file: string) {
  const specifiers = [...readFileSync(join(source, file), 'utf8').matchAll(/(?:\bfrom |\bimport\()'([^']+)'/g)];
  return specifiers.map(([, name = '']) =>
    name.startsWith('.') ? `./${relative(source, join(source, dirname(file), name))}` : name,
  );
}

it('imports run one way', () => {
  const strays = files
    .filter((file) => !EXEMPT.includes(file))
    .flatMap((file) => {
      const allowed = [folderOf(file), 'base', '..', ...MAY_IMPORT[folderOf(file)]];
      const local = importsOf(file).filter((name) => name.startsWith('./'));
      return local
        .filter((name) => !allowed.includes(folderOf(name.slice(2))))
        .map((name) => `${file} imports ${name}`);
    });
  expect(strays).toEqual([]);
});

it('base, which the shims load, needs no package', () => {
  const names = files.filter((file) => folderOf(file) === 'base').flatMap(importsOf);
  expect(names.filter((name) => !/^(?:\.\/|node:)/.test(name))).toEqual([]);
});
