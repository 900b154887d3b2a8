import { expect, it } from 'vitest';
import { sharedSandbox } from '../support/sandbox.ts';

const box = sharedSandbox({ models: false });

it('`waymark` alone shows where things stand and the next step', async () => {
  expect((await box.cli([])).stdout).toMatch(/none connected[\s\S]*waymark install[\s\S]*waymark import/);
  await box.request('recordTurn', { ...box.session('s'), userText: 'Rename the flag', assistantText: 'Renamed it.' });
  await box.drain();
  expect((await box.cli([])).stdout).toMatch(/project: 1 capsule[\s\S]*waymark query "/);
});

it('every command has help with an example', async () => {
  const names = [...(await box.cli(['--help'])).stdout.matchAll(/^ {2}(?!help)([a-z]+) /gm)].map(
    ([, name = '']) => name,
  );
  expect(names).toEqual(expect.arrayContaining(['query', 'daemon', 'sync', 'ui']));
  for (const name of names) expect((await box.cli([name, '--help'])).stdout, name).toMatch(/Examples?:\n.*waymark /);
});

it('escape sequences in stored text reach no terminal', async () => {
  const text = 'Use \x1b[31mcrimson\x1b]0;title\x07 tiles \x9b2J instead of slate';
  const turn = {
    userText: text,
    assistantText: `We will ${text} because ${text}`,
    touchedPaths: [text],
    groundingNote: text,
  };
  await box.request('recordTurn', {
    ...box.session(text, text),
    ...turn,
    toolCalls: [{ name: 'bash', command: `npm test ${text}`, output: `Error: ${text}`, exitCode: 1 }],
  });
  const { id } = (await box.capsules()).at(-1);
  const commands = [
    ['show', id],
    ['show', id, '--json'],
    ['list'],
    ['query', 'tiles'],
    ['trace', 'tiles'],
    ['brief'],
    ['export'],
    ['sessions'],
    ['insights'],
    ['cost'],
    ['fixes'],
    ['checkpoint'],
  ];
  for (const args of commands) {
    const { stdout, code } = await box.cli(args);
    expect([args, code, stdout.match(/[^\P{Cc}\n\t]/gu)]).toEqual([args, 0, null]);
  }
});
