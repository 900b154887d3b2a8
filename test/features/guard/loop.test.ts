import { describe, expect, it } from 'vitest';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import { causesOf, edit, failing, notesFor, Play, passing, read, shell, times } from './play.ts';

const search = (pattern: string, path = 'src'): ToolCall => ({
  name: 'Grep',
  command: pattern,
  path,
  output: 'No matches found',
});
const PREFIX = `docker compose -f deploy/compose.yml exec app python manage.py ${'--setting=x '.repeat(200)}`;

describe('a loop', () => {
  it('is not polls that each report the end of a failed command', async () => {
    const poll = {
      name: 'write_stdin',
      kind: 'other' as const,
      command: 'session_id=7',
      output: 'error: no field `rate`',
      exitCode: 101,
      isError: true,
    };
    expect(await notesFor(times(4, () => poll))).toEqual([]);
  });

  it('is not the checks of several parts that fail for one reason', async () => {
    const error =
      'error[E0425]: cannot find value `rate` in this scope\nerror: could not compile `shop` due to 1 previous error';
    const check = (part: string) => shell(`cargo test --locked --all-features -p shop --lib ${part}`, error, 101);
    expect(await notesFor(['cart', 'tax', 'orders'].map(check))).toEqual([]);
    expect(causesOf(await notesFor(times(3, () => check('cart'))))).toEqual(['loop']);
  });

  it('takes five tries of a server that is busy', async () => {
    const ask = shell('gh api repos/acme/shop/labels', 'gh: API rate limit exceeded (HTTP 429)', 1);
    expect(await notesFor(times(4, () => ask))).toEqual([]);
    expect(causesOf(await notesFor(times(5, () => ask)))).toEqual(['loop']);
  });

  it.each<[string, ToolCall[]]>([
    ['one failing command', times(20, () => failing())],
    ['one read', times(20, () => read('src/a.ts'))],
    ['one working command', times(4, () => shell('git status', 'nothing to commit'))],
    ['the short form', times(4, () => ({ name: 'cargo build', output: 'failed: linker `cc` not found' }))],
    [
      'a tool that is told by its name alone',
      times(4, () => ({ name: 'deploy', output: 'quota exceeded', isError: true })),
    ],
    [
      'runs that differ in duration and pid',
      times(4, (n) => shell('./serve.sh', `pid ${4000 + n}: port in use (${n}.31s)`, 1)),
    ],
    [
      'runs that differ in their pipes and options',
      ['', ' 2>&1 | tail', ' --verbose'].map((end) => ({ ...failing(), command: `npm test${end}` })),
    ],
    ['a failure spread among other calls', times(3, (n) => [failing(), read(`src/f${n}.ts`)])],
    ['two calls in turn', times(8, () => [read('src/a.ts'), read('src/b.ts')])],
    ['three calls in turn', times(3, () => [read('src/a.ts'), search('total'), shell('ls', 'src')])],
    [
      'searches for one name, reworded',
      ['getUser', 'function getUser', 'get_user', 'getUser\\(', 'GetUser'].map((pattern) => search(pattern)),
    ],
    [
      'edits that cannot find their text',
      times(3, (n) => ({
        ...edit('a.ts', `x${n}`, 'y'),
        isError: true,
        output: `String to replace not found.\nx${n}`,
      })),
    ],
    ['an edit made, reverted and made again', times(4, () => [edit('a.ts', 'x', 'y'), edit('a.ts', 'y', 'x')])],
    ['a file written back and forth', times(4, (n) => ({ name: 'Write', path: 'a.ts', newText: `version ${n % 2}` }))],
  ])('is told once for %s', async (_, calls) => {
    expect(causesOf(await notesFor(calls))).toEqual(['loop']);
  });

  it('is caught when spread over several turns', async () => {
    const play = new Play();
    const notes = [];
    for (const prompt of ['Run the tests', 'continue', 'continue']) {
      await play.prompt(prompt);
      notes.push(...(await play.run([failing()])));
    }
    expect(notes.map(({ text }) => text)).toEqual([expect.stringMatching(/`npm test` has run 3 times.*cart\.total/)]);
  });

  it.each<[string, ToolCall[]]>([
    ['a search that is put in three ways', ['getUser', 'function getUser', 'get_user'].map((words) => search(words))],
    ['a silent command run three times', times(3, () => shell('./reload.sh'))],
    [
      'a failing run that is filtered to show something else each time',
      ['Error', 'expected', 'received'].map((word) => ({
        ...failing(),
        command: `npm test | grep -A3 ${word}`,
        output: `${failing().output}\n${word}: more`,
      })),
    ],
    ['two tries', [failing(), failing()]],
    ['polling with a sleep', times(9, () => shell('sleep 5 && curl localhost:3000/', 'refused', 7))],
    ['polling between sleeps', times(9, () => [shell('sleep 5'), shell('./status.sh', 'nothing')])],
    ['asking after CI', times(9, () => shell('gh pr checks 12', 'build\tpending', 8))],
    ['a job that says it is in progress', times(9, () => shell('./deploy-status', 'state: in progress'))],
    [
      "reading a background task's output",
      times(9, () => ({ name: 'BashOutput', command: 'id=1', output: 'no new output' })),
    ],
    ['asking after a cluster', times(9, () => shell('kubectl -n prod get pods', 'api 0/1'))],
    ['a job that gives its state in one word', times(9, () => shell('./job 12', 'RUNNING'))],
    ['shell calls that carry no command', times(9, () => ({ name: 'bash', output: 'succeeded' }))],
    ['searches that carry no pattern', times(9, () => ({ name: 'Grep', path: 'src', output: 'No matches' }))],
    ['a result that changes', times(9, (n) => shell('wc -l out.csv', `${n} out.csv`))],
    ['a batch of moves', times(20, (n) => shell(`git mv src/f${n}.js src/f${n}.ts`))],
    ['one edit made in many files', times(20, (n) => edit(`src/f${n}.ts`, 'var', 'let'))],
    ['different edits to one file', times(20, (n) => edit('a.ts', `x${n}`, `y${n}`))],
    ['edits to one file that carry no text', times(9, () => ({ name: 'Edit', path: 'a.ts', output: 'ok' }))],
    ['long commands that differ only in the middle', times(9, (n) => shell(`${PREFIX} step${n} ${PREFIX}`, 'ok'))],
    ['searches for different names', ['alpha', 'beta', 'gamma', 'delta'].map((pattern) => search(pattern))],
    ['one search in file after file', times(6, (n) => search('TODO', `src/f${n}.ts`))],
    ['a check after each edit', times(9, (n) => [edit('a.ts', `x${n}`, `y${n}`), passing()])],
    ['to-do lists', times(9, () => ({ name: 'TodoWrite', output: 'Todos have been modified' }))],
    [
      'refused calls',
      times(4, () => ({ ...shell('npm test', "The user doesn't want to proceed with this tool use."), isError: true })),
    ],
    ['an edit taken back once', [edit('a.ts', 'x', 'y'), edit('a.ts', 'y', 'x')]],
    [
      'a fix taken out to see its test fail',
      [edit('a.ts', 'x', 'y'), passing(), edit('a.ts', 'y', 'x'), failing(), edit('a.ts', 'x', 'y'), passing()],
    ],
  ])('is not seen in %s', async (_, calls) => {
    expect(await notesFor(calls)).toEqual([]);
  });

  it('is not seen where another agent edits between the runs', async () => {
    const play = new Play();
    for (let round = 0; round < 4; round++) {
      expect(await play.run([failing()])).toEqual([]);
      await play.run([edit('src/cart.ts', `a${round}`, `b${round}`)], 'helper');
    }
  });

  it('is not seen in repetition that the user asked for', async () => {
    const play = new Play();
    await play.prompt('Run the suite ten times to see whether it is flaky');
    expect(await play.run(times(10, passing))).toEqual([]);
  });

  it('is not made of calls by different sub-agents, or of calls hours apart', async () => {
    const play = new Play();
    for (const agentId of ['a', 'b', 'c']) expect(await play.run([failing()], agentId)).toEqual([]);
    for (let hour = 0; hour < 4; hour++) {
      play.tsMs += 3_600_000;
      expect(await play.run([failing()])).toEqual([]);
    }
  });
});
