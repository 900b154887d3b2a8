import { describe, expect, test } from 'vitest';
import { spendingOf } from '../../../src/features/cost/usage.ts';
import { totalWaste } from '../../../src/features/cost/waste.ts';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import {
  ask,
  delegate,
  digest,
  edit,
  green,
  type Move,
  note,
  read,
  red,
  request,
  run,
  turn,
} from '../history/sessions.ts';

const spending = (moves: Move[], prices = {}) => spendingOf(digest(...moves).costs.usage, prices);
const waste = (...moves: Move[]) => totalWaste(digest(ask('Go'), ...moves).costs.waste);

test.each<[ToolCall, string]>([
  [read('a.ts'), 'exploration'],
  [run('cd src && grep -rn total . | head'), 'exploration'],
  [{ name: 'WebFetch', kind: 'other' }, 'exploration'],
  [edit('a.ts'), 'implementation'],
  [run("sed -i 's/a/b/' a.ts"), 'implementation'],
  [run('npm run fmt && npm test 2>&1 | tail'), 'testing'],
  [run('git diff | head'), 'git'],
  [delegate(), 'delegation'],
  [run('node server.js'), 'other'],
])('%j is %s', (call, activity) => {
  expect(digest(call).costs.activities).toMatchObject([{ activity, calls: 1 }]);
});

describe('tokens', () => {
  test('count once: the last report of each request, and not the turn that sums them', () => {
    const moves = [
      ask('Go'),
      request('a', { tokensInput: 10, tokensOutput: 1 }),
      request('a', { tokensInput: 10, tokensOutput: 50 }),
      { ...request('b', { tokensCacheRead: 100, tokensReasoning: 5 }), agentId: 'helper' },
      turn('1', { usage: { tokensInput: 10, tokensOutput: 50 } }),
    ];
    expect(spending(moves).tokens).toEqual({
      input: 10,
      output: 50,
      reasoning: 5,
      cacheRead: 100,
      cacheWrite: 0,
      total: 165,
    });
  });

  test('come from the last revision of each turn when there are no requests', () => {
    const moves = [
      turn('made-up', { usage: { tokensInput: 1 } }),
      turn('1', { replacesKey: 'made-up', usage: { tokensInput: 20 } }),
      turn('1', { usage: { tokensInput: 300 } }),
      turn('2', { usage: { tokensInput: 4000 } }),
    ];
    expect(spending(moves).tokens.total).toBe(4300);
  });

  test("are priced by the client, else by the user's closest price, else not at all", () => {
    const moves = [
      request('a', { modelId: 'big-2', cost: 0.5, tokensInput: 1e6 }),
      request('b', { modelId: 'big-2', cost: 0, tokensInput: 1e6, tokensReasoning: 1e6, tokensCacheRead: 1e6 }),
      request('c', { modelId: 'small', tokensInput: 7 }),
    ];
    const prices = { big: { input: 100, output: 100 }, 'big-2': { input: 3, output: 15, cacheRead: 0.3 } };
    expect(spending(moves, prices)).toMatchObject({ dollars: 18.8, unpricedTokens: 7 });
    expect(spending(moves.slice(1)).dollars).toBeNull();
  });
});

describe("a call's cost", () => {
  const before = request('a', { tokensInput: 1000, tokensOutput: 100 });
  const after = request('b', { tokensInput: 100, tokensCacheRead: 5000 });
  const heaviest = (...moves: Move[]) =>
    digest(...moves).costs.heaviest.map(({ tokens, estimated }) => [tokens, estimated]);

  test('is the growth of the context, shared by size among calls made together', () => {
    expect(heaviest(before, read('a.ts', 8906), read('b.ts', 2906), after)).toEqual([
      [3000, false],
      [1000, false],
    ]);
  });

  test.each<[string, Move[]]>([
    ['no request follows', [before, read('a.ts', 2906)]],
    ['a prompt comes in between', [before, read('a.ts', 2906), ask('And this log'), after]],
    ['the context shrinks', [after, read('a.ts', 2906), before]],
    ["the next request is a sub-agent's", [before, read('a.ts', 2906), { ...after, agentId: 'helper' }]],
  ])('is an estimate from its size when %s', (_, moves) => {
    expect(heaviest(...moves)).toEqual([[1000, true]]);
  });
});

describe('waste', () => {
  const file = read('a.ts', 2906);

  test('counts a file read again, unless it changed, was compacted away or is new to the agent', () => {
    expect(waste(file, file, file)).toMatchObject({ rereads: 2000, total: 2000 });
    expect(waste(run('cat a.ts', 'x'), run('cat a.ts', 'x')).rereads).toBeGreaterThan(0);
    expect(waste(file, read('a.ts', 2909)).total).toBe(0);
    expect(waste(file, { type: 'session-start', reason: 'compact' }, file).total).toBe(0);
    expect(waste(file, { ...file, agentId: 'helper' }).total).toBe(0);
  });

  test('counts only the excess of a huge output', () => {
    expect(waste(read('a.ts', 29_906))).toMatchObject({ hugeOutputs: 2000, total: 2000 });
  });

  test('counts a call in a loop once, though it is also a reread', () => {
    expect(waste(file, file, file, note('loop'), file)).toMatchObject({ loops: 3000, total: 3000 });
  });

  test('a spiral runs from its first failure to its last, and is one episode however many notes it drew', () => {
    const round = (id: string): Move[] => [request(id, { tokensCacheRead: 1000 }), edit('a.ts', id), red()];
    const { episodes } = digest(
      ask('Go'),
      ...[red(), green()],
      ...round('first'),
      ...[...round('b'), ...round('c'), note('retry_spiral'), ...round('d'), note('retry_spiral')],
      ...[request('fix', { tokensCacheRead: 1000 }), edit('b.ts'), green()],
    ).costs;
    expect(episodes.map(({ kind, usage }) => [kind, spendingOf(usage, {}).tokens.total])).toEqual([['spiral', 3000]]);
  });
});
