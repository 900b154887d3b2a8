import { describe, expect, it } from 'vitest';
import { recurringTraps } from '../../../src/features/guard/traps.ts';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import { causesOf, edit, failing, notesFor, Play, passing, shell, times } from './play.ts';

const noModule = shell('python3 -m pytest tests -q', "ModuleNotFoundError: No module named 'yaml'", 1);
const throughUv = shell('uv run python3 -m pytest tests -q', '4 passed in 0.1s');
const wrongFlag = (branch: string) =>
  shell(`git log --onelin ${branch}`, 'fatal: unrecognized argument: --onelin', 128);
const rightFlag = shell('git log --oneline main', 'a1b2c3d Add sum');

/** A session that follows one in which `calls` were made. */
async function after(calls: ToolCall[]) {
  const earlier = new Play({ id: 'earlier' });
  await earlier.run(calls);
  return new Play({ fixes: earlier.fixes, startMs: earlier.tsMs });
}

describe('a corrected command', () => {
  it('is told when the error does not say what works', async () => {
    const [note] = await (await after([noModule, throughUv])).run([noModule]);
    expect(note).toMatchObject({
      causes: ['known_fix'],
      text: expect.stringContaining('What worked: `uv run python3'),
    });
  });

  it('is told of a wrong flag only when the agent has not mended it by itself', async () => {
    const play = await after([wrongFlag('main'), rightFlag]);
    expect(await play.run([wrongFlag('main')])).toEqual([]);
    expect((await play.run([wrongFlag('next')]))[0]?.text).toContain('--oneline');
  });

  it('says nothing of an inline script', async () => {
    const script = `import yaml\n${'print(yaml.safe_load(open("settings.yml")))\n'.repeat(4)}`;
    const inline = shell(`python3 -c '${script}'`, noModule.output, 1);
    expect(await (await after([noModule, throughUv])).run([inline])).toEqual([]);
  });

  it('is none if it only gets past a safeguard', async () => {
    const bypass = shell('sudo python3 -m pytest tests -q', '4 passed in 0.1s');
    expect(await (await after([noModule, bypass])).run([noModule])).toEqual([]);
  });

  it.each<[string, ToolCall, ToolCall]>([
    ['a lost PATH', shell('sort names', 'zsh: command not found: sort', 127), shell('/usr/bin/sort names', 'Ann')],
    ['another job', shell('depot fetch eu/7', 'Error: bucket eu is sealed', 1), shell('depot fetch us/7 --raw', 'ok')],
    [
      'a guess at another subcommand',
      shell('depot zones list', 'Error: unknown command "zones" for "depot"', 1),
      shell('depot auth list', 'ann'),
    ],
    ['an error that a pipe hides', noModule, shell('uv run python3 -m pytest tests -q | tail', 'error: no lockfile')],
  ])('is not learned from %s', async (_, wrong, next) => {
    const { fixes } = await after([wrong, next]);
    expect([...fixes.values()].filter(({ fix }) => fix)).toEqual([]);
  });

  it('is not told to a command that has it already', async () => {
    const play = await after([noModule, throughUv]);
    expect(await play.run([{ ...noModule, command: 'uv run python3 -m pytest tests/api -q' }])).toEqual([]);
  });

  it('becomes a trap once it has gone wrong in two sessions', async () => {
    const play = await after([wrongFlag('main'), rightFlag]);
    expect(recurringTraps([...play.fixes.values()])).toEqual([]);
    await play.run([wrongFlag('main')]);
    expect(recurringTraps([...play.fixes.values()])).toMatchObject([
      { commands: [wrongFlag('main').command, rightFlag.command] },
    ]);
  });
});

describe('a fix', () => {
  const fix = edit('src/cart.ts', 'total', 'total()');

  it.each([
    { run: 'passed', last: passing(), causes: ['known_fix'] },
    { run: 'went to the background', last: shell('npm test', 'Command running in background with ID: b1'), causes: [] },
    { run: 'was filtered to nothing', last: shell('npm test | grep cart | head -3', ''), causes: [] },
  ])('after which the check $run gives the notes $causes', async ({ last, causes }) => {
    expect(causesOf(await (await after([failing(), fix, last])).run([failing()]))).toEqual(causes);
  });
});

describe('attempts', () => {
  const tries = (errorAt: (n: number) => string, change = (n: number) => edit('src/cart.ts', `a${n}`, `b${n}`)) =>
    notesFor(times(5, (n) => [change(n), failing(errorAt(n))]));

  it('are no spiral while each gets further', async () => {
    expect(await tries((n) => `TypeError: cart.test.ts:${10 + n}: step${'abcde'[n]} is not a function`)).toEqual([]);
    expect(causesOf(await tries((n) => `TypeError: cart.test.ts:10: step${'abcde'[n]} is not a function`))).toEqual([
      'retry_spiral',
    ]);
  });

  it.each([
    { file: 'src/mail.ts', causes: [] },
    { file: 'src/cart.ts', causes: ['retry_spiral'] },
  ])("in $file, at a compiler's error in cart.ts, give $causes", async ({ file, causes }) => {
    const check = shell('npx tsc', "src/cart.ts(4,9): error TS2304: Cannot find name 'total'.\nFound 2 errors.", 2);
    const notes = await notesFor(
      times(4, (n) => [edit(n % 2 ? file : file.replace('mail', 'post'), `a${n}`, `b${n}`), check]),
    );
    expect(causesOf(notes)).toEqual(causes);
  });

  it.each([
    ['scratch files', (n: number) => edit('/tmp/try.ts', `a${n}`, `b${n}`)],
    ['added logging', (n: number) => edit('src/cart.ts', 'sum()', `sum()\nlogger.debug(${n})`)],
  ])('do not include %s', async (_, change) => {
    const notes = await tries(() => 'TypeError: cart.total is not a function', change);
    expect(causesOf(notes)).not.toContain('retry_spiral');
  });
});
