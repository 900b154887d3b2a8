import { describe, expect, test } from 'vitest';
import { advise } from '../../../src/features/cost/advice.ts';
import { DelegationTracker, type Policy } from '../../../src/features/cost/delegation.ts';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import { sharedSandbox } from '../../support/sandbox.ts';
import { logOf } from '../history/logs.ts';
import { ask, delegate, edit, exploration, green, journal, type Move, read, run } from '../history/sessions.ts';

function said(policy: Policy, moves: Move[], agentKind = 'claude'): string[] {
  const tracker = new DelegationTracker(agentKind);
  return journal(...moves).flatMap((event) => {
    tracker.observe(event);
    return advise(event, tracker, policy, 0)?.key ?? [];
  });
}

test('notes rise by a level for each heavy run, and `report` says nothing', () => {
  expect(said('advise', exploration(24))).toEqual(['cost:level:1', 'cost:level:2', 'cost:level:3']);
  expect(said('report', exploration(24))).toEqual([]);
});

test.each<[string, Move[]]>([
  ['a few large files', exploration(7)],
  ['many small looks', Array.from({ length: 19 }, (_, at) => read(`${at}.ts`))],
  ['reading that leads to edits', [...exploration(7), edit('a.ts'), ...exploration(7)]],
  ['reading for two requests', [...exploration(7), ask('Next'), ...exploration(7)]],
  ["a sub-agent's search", exploration(30).map((call) => ({ ...call, agentId: 'helper' }))],
])('%s is no violation', (_, moves) => {
  expect(said('strict', moves)).toEqual([]);
});

test('a client without sub-agents is never told to delegate', () => {
  expect(said('strict', exploration(30), 'other-agent')).toEqual([]);
});

test('only `strict` counts direct implementation, test and git work', () => {
  const times = (count: number, call: ToolCall) =>
    Array.from({ length: count }, () => ({ ...call, output: 'x'.repeat(2000) }));
  const moves = [...times(6, edit('a.ts')), ...times(4, green()), ...times(4, run('git log'))];
  expect(said('advise', moves)).toEqual([]);
  expect(said('strict', moves)).toHaveLength(3);
});

test('a delegation is acknowledged when it is known to have saved much, and otherwise passes in silence', () => {
  expect(said('advise', [...exploration(9).map((call) => ({ ...call, agentId: 'helper' })), delegate()])).toEqual([
    'cost:delegated',
  ]);
  expect(said('advise', [delegate()])).toEqual([]);
});

describe('through the daemon', () => {
  const box = sharedSandbox({ models: false });
  const check = (id: string, call: ToolCall, agentId?: string) =>
    box.request('checkTool', { ...box.session(id), agentId, call });

  async function record(id: string, calls: ToolCall[]): Promise<string[]> {
    const notes: string[] = [];
    for (const call of calls) {
      const { note, causes } = await box.request('recordTool', { ...box.session(id), call });
      if (note && causes.includes('cost')) notes.push(note);
    }
    return notes;
  }

  test('by default violations are logged with their correction, and nothing is said or denied', async () => {
    expect(await record('quiet', exploration(24))).toEqual([]);
    expect((await check('quiet', read('a.ts'))).deny).toBeUndefined();
    const logged = logOf(box, 'delegation.jsonl');
    expect(logged).toMatchObject(
      Array(3).fill({ entry: 'violation', type: 'exploration', calls: 8, ifDelegatedTokens: 1000 }),
    );

    const { recent } = await box.json('cost');
    expect(recent[0].delegation).toMatchObject({ violations: { exploration: 3 }, compliance: { count: 0, of: 24 } });
    const corrections = logged.map(({ id, predictedTokens }) => ({
      entry: 'correction',
      violationId: id,
      actualTokens: predictedTokens,
    }));
    expect(logOf(box, 'delegation.jsonl')).toMatchObject([...logged, ...corrections]);
  });

  test('`advise` speaks once at each level with real figures, thanks once, and never denies', async () => {
    box.configure({ delegation: { policy: 'advise' } });
    const notes = await record('advised', exploration(40));
    expect(notes).toHaveLength(3);
    expect(notes[0]).toContain('8 direct exploration calls have put about 16.3K tokens');
    expect((await check('advised', read('a.ts'))).deny).toBeUndefined();
    expect(await record('advised', [delegate(), { ...delegate(), command: 'Find more' }])).toHaveLength(1);
  });

  test('under `strict` the breaker denies exploration alone, across a restart, until a delegation or a reset', async () => {
    box.configure({ delegation: { policy: 'strict' } });
    await record('strict', exploration(23));
    expect((await check('strict', read('a.ts'))).deny).toBeUndefined();
    await record('strict', exploration(1, 23));
    await box.stop();
    for (const call of [read('a.ts'), read('a.ts'), run('grep -r total src')]) {
      expect(await check('strict', call)).toMatchObject({ deny: true, causes: ['cost'] });
    }
    for (const call of [edit('a.ts'), green(), delegate()]) expect((await check('strict', call)).deny).toBeUndefined();
    expect((await check('strict', read('a.ts'), 'helper')).deny).toBeUndefined();

    await record('strict', [delegate()]);
    expect((await check('strict', read('a.ts'))).deny).toBeUndefined();
    await record('strict', exploration(24, 24));
    expect((await check('strict', read('a.ts'))).deny).toBe(true);
    expect(await box.json('cost', 'reset')).toMatchObject({ agentSessionId: 'strict', wasTripped: true });
    expect((await check('strict', read('a.ts'))).deny).toBeUndefined();
  });
});
