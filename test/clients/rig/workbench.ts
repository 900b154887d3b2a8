import { join } from 'node:path';
import type { Sandbox } from '../../support/sandbox.ts';
import { CLIENTS, type ClientName } from './clients.ts';
import { type Run, runClient, type Script } from './run-client.ts';

const TEST = `const { test } = require('node:test');
const { strictEqual } = require('node:assert');
test('adds', () => strictEqual(require('./sum.js').sum(2, 3), 5));
`;

export const sumLine = (body: string) => `exports.sum = (a, b) => ${body};`;

/** Commits a project whose one test fails, and installs Waymark over each client's own settings. */
export async function prepare(box: Sandbox, names: ClientName[], ...flags: string[]) {
  box.write('sum.js', `${sumLine('a - b')}\n`);
  box.write('sum.test.js', TEST);
  box.git(['add', '.']);
  box.git(['commit', '-qm', 'Add sum']);
  for (const [path, content] of names.flatMap((name) => Object.entries(CLIENTS[name].settings))) {
    box.write(join(box.root, 'user', path), content.replace('{project}', box.project));
  }
  await box.json('install', ...names.map((name) => CLIENTS[name].agent), ...flags);
}

/** Runs a real client in the sandbox's project, and waits until Waymark has stored all of it. */
export async function run(box: Sandbox, name: ClientName, script: Script): Promise<Run> {
  const result = await runClient(CLIENTS[name], { userHome: join(box.root, 'user'), project: box.project }, script);
  await box.drain();
  return result;
}

/** The notes that a request holds and the one before it did not. */
export function newNotes({ requests }: Run, index: number): string[] {
  // OpenCode 2 puts the MCP tools' descriptions, which speak of notes, into a message.
  const notesIn = (at: number) =>
    requests[at]?.messages
      .join('\n')
      .split(/\[waymark\](?! note| brief)/)
      .slice(1) ?? [];
  return notesIn(index)
    .slice(notesIn(index - 1).length)
    .map((rest) => rest.slice(0, 1500));
}
