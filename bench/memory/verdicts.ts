import { readText } from '../../src/base/files.ts';
import { packagePath } from '../../src/base/package-path.ts';

export function dataFolder(): string {
  const folder = process.argv[2];
  if (!folder || folder.startsWith('-')) throw new Error('Give the data folder as the first argument.');
  return folder;
}

/** The rows of a table of model-labelled verdicts, by its header. They hold hashes, and no text of the data. */
export function verdictsIn(name: string): Record<string, string | undefined>[] {
  const [header = [], ...rows] = readText(packagePath('bench', 'memory', name))
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split('\t'));
  return rows.map((row) => Object.fromEntries(header.map((column, at) => [column, row[at]])));
}
