import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, it } from 'vitest';
import { packagePath } from '../src/base/package-path.ts';

/** Each folder of src may import those before it. */
const LAYERS = [
  'base',
  'protocol',
  'text',
  'tools',
  'inference',
  'store',
  'session',
  'agents',
  'client',
  'features',
  'daemon',
];
/** These run outside the daemon, and so do a feature's doors to them. */
const FRAMES = ['cli', 'mcp', 'dashboard'];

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

const localImportsOf = (file: string) =>
  importsOf(file).flatMap((name) => (name.startsWith('./') && !name.startsWith('./..') ? name.slice(2) : []));

it('imports run one way', () => {
  const rank = (file: string) => LAYERS.indexOf(FRAMES.includes(folderOf(file)) ? 'features' : folderOf(file));
  const strays = files
    // The method table is assembled from the features, and a backtest runs the daemon's wiring.
    .filter((file) => file !== 'protocol/methods.ts' && !file.startsWith('features/backtest/'))
    .flatMap((file) =>
      localImportsOf(file).flatMap((name) => (rank(name) > rank(file) ? `${file} imports ${name}` : [])),
    );
  expect(strays).toEqual([]);
});

it("a feature's doors to the terminal, MCP and the page import no daemon code", () => {
  const doors = files.filter((file) => /^features\/.*\/(?:cli\.ts|mcp\.ts|view\.tsx|present\.ts)$/.test(file));
  const inner = /^(?:daemon|session|store|inference)\/|\/feature\.ts$/;
  expect(doors.length).toBeGreaterThan(20);
  expect(doors.flatMap(localImportsOf).filter((name) => inner.test(name))).toEqual([]);
});
