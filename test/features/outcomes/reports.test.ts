import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DAY_MS } from '../../../src/base/amounts.ts';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import { sharedSandbox } from '../../support/sandbox.ts';
import { edit, green, read } from '../history/sessions.ts';

const box = sharedSandbox();
const MINUTE_MS = 60_000;
const LONG_AGO = Date.now() - 30 * DAY_MS;

/** A project of its own, into which turns are imported. Each call takes a minute. */
function project(name: string) {
  const directory = box.repository(name);
  return {
    directory,
    cli: (...args: string[]) => box.cli(args, { cwd: directory }),
    async turn(id: string, tsMs: number, text: string, calls: ToolCall[] = [], usage = {}) {
      const session = { ...box.session(id), directory };
      await box.request('importEvents', {
        events: [
          { ...session, type: 'prompt', tsMs, text },
          ...calls.map((call, at) => ({ ...session, type: 'tool' as const, tsMs: tsMs + (at + 1) * MINUTE_MS, call })),
          { ...session, type: 'turn', tsMs, userText: text, assistantText: 'Done.', usage },
        ],
      });
      await box.drain();
    },
  };
}

test('a period counts only what was spent inside it, and an empty one does not deny the history', async () => {
  const { directory, turn, cli } = project('period');
  await turn('long', LONG_AGO, 'Add the cart', [read('a.ts'), read('b.ts')], { modelId: 'big', tokensInput: 9000 });
  for (const report of ['cost', 'insights'])
    expect((await cli(report, '--days', '1')).stdout).toContain('No session was active in that period');
  await turn('long', Date.now() - 60 * MINUTE_MS, 'Add the tax', [read('c.ts')], { modelId: 'big', tokensInput: 500 });
  expect(await box.request('cost', { directory, sinceTsMs: Date.now() - DAY_MS })).toMatchObject({
    sessions: 1,
    toolCalls: 1,
    tokens: { total: 500 },
    bySession: [{ request: 'Add the cart', tokens: { total: 500 } }],
  });
  expect(await box.request('cost', { directory })).toMatchObject({ toolCalls: 3, tokens: { total: 9500 } });
});

test("a known model has its list price, marked as such, and the user's own price wins", async () => {
  const { directory, turn, cli } = project('prices');
  const usage = { tokensInput: 1e6, tokensOutput: 1e5, tokensCacheRead: 1e6 };
  await turn('known', LONG_AGO, 'Add the cart', [], { modelId: 'claude-sonnet-4-20250514', ...usage });
  await turn('unknown', LONG_AGO, 'Add the tax', [], { modelId: 'home-grown', tokensInput: 700 });
  expect(await box.request('cost', { directory })).toMatchObject({
    dollars: 4.8,
    listDollars: 4.8,
    unpricedTokens: 700,
  });
  expect((await cli('cost')).stdout).toMatch(/\$4\.80 +at list prices; 700 of /);
  box.configure({ prices: { 'claude-sonnet': { input: 1, output: 10, cacheRead: 0 } } });
  expect(await box.request('cost', { directory })).toMatchObject({ dollars: 2, listDollars: 0 });
});

test('an inference is shown as what was seen, and is in no rate', async () => {
  const { directory, turn, cli } = project('endings');
  await turn('green', LONG_AGO, 'Add the cart', [edit('src/cart.ts'), green()]);
  for (const args of [['sessions'], ['insights'], ['insights', '--session', 'green']]) {
    const { stdout } = await cli(...args);
    expect(stdout).toContain('with passing checks');
    expect(stdout).not.toMatch(/success/i);
  }
  expect(Object.values((await box.request('insights', { directory })).rates).flat()).toEqual([]);
});

test('insights lead with the corrections that recur, and say where the time went', async () => {
  const { directory, turn, cli } = project('corrections');
  const corrections = [
    'You forgot the changelog entry.',
    "That's wrong. The totals are off by a cent.",
    'You forgot to add a changelog entry again.',
  ];
  const pasted = '\nrootdir: /builds/shop/checkout';
  for (const [at, text] of corrections.entries()) {
    const tsMs = LONG_AGO + at * DAY_MS;
    await turn(`s${at}`, tsMs, 'Add the next payment method', [read('a.ts'), read('b.ts'), read('c.ts'), green()]);
    await turn(`s${at}`, tsMs + 600 * MINUTE_MS, text + pasted, [edit('CHANGELOG.md'), read('a.ts')]);
  }
  expect(await box.request('insights', { directory })).toMatchObject({
    corrections: [{ text: corrections[2], sessions: 2 }],
    time: [
      { on: 'exploration', ms: 9 * MINUTE_MS },
      { on: 'corrections', ms: 6 * MINUTE_MS },
      { on: 'testing', ms: 3 * MINUTE_MS },
    ],
  });
  expect((await cli('insights')).stdout).toMatch(/^Corrections that recur\n.*\n.*changelog.*\n +Next: /);
  const { file } = await box.json('report', '--out', 'corrections.html', '--all');
  expect(readFileSync(file, 'utf8')).not.toContain('You forgot');
  await box.request('forget', { directory, agentSessionId: 's2' });
  expect((await box.request('insights', { directory })).corrections).toEqual([]);
});

test.each(['5b8e6740-7268-4c1e-9a55-0d3f6b2e81c7', 'ses_3a1f09c2bffeQx7LmN4pRt2vWz', 'nightly-session-17'])(
  'the id that `sessions` prints for %s is taken by every command',
  async (id) => {
    const { turn, cli } = project(`ids-${id}`);
    await turn(id, LONG_AGO, `Use Redis instead of Kafka for queue ${id.length}`, [edit('src/queue.ts')]);
    const printed = (await cli('sessions')).stdout.split('\n')[1]?.split(' ')[0] ?? '';
    for (const args of [
      ['insights'],
      ['cost'],
      ['outcome', 'partial'],
      ['list'],
      ['query', 'Redis'],
      ['checkpoint'],
      ['forget'],
    ])
      expect((await cli(...args, '--session', printed, '--json')).stdout, args[0]).toContain(id);
    expect((await cli('sessions')).stdout).toContain('No sessions');
  },
);

test('two sessions with one short id are not forgotten on a guess', async () => {
  const { directory, turn, cli } = project('twins');
  for (const end of ['1', '2']) await turn(`0198c0de-7268-4c1e-9a55-0d3f6b2e81c${end}`, LONG_AGO, `Add page ${end}`);
  expect(await cli('forget', '--session', '0198c0de-7268')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('whole id'),
  });
  expect((await box.request('sessions', { directory })).total).toBe(2);
});

test.each([
  [['sessions', '--limit', '0'], 'limit: expected at least 1'],
  [['cost', '--limit', '5000'], 'limit: expected at most 1000'],
  [['outcome', 'success', '--session', ''], 'expected at least 1 character'],
  [['config', 'set', 'delegation.policy', 'loud'], 'expected report, advise or strict'],
])('%j is refused in plain words', async (args, message) => {
  expect(await box.cli(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
