import { expect, test } from 'vitest';
import type { FactLabel } from '../../bench/projects/labels.ts';
import type { Result } from '../../bench/projects/measure.ts';
import type { Probe } from '../../bench/projects/probe.ts';
import { changedNotes, totalOf } from '../../bench/projects/report.ts';
import { deliveryOf, scoreChecks, scoreEpisodes, scoreFacts, scorePushback } from '../../bench/projects/score.ts';

const project = 'me/shop';
const session = 'file';
const ids = { file: ['file', 'inner'] };
const label: FactLabel = { project, id: 'f', task: '', patterns: [/sqlite/i, /server/i], overturned: [/postgres/i] };

function probed(brief: string, prompt = '', query = ''): Probe {
  const notes: Probe['notes'] = [
    { way: 'brief', text: brief, causes: [] },
    { way: 'prompt', text: prompt, causes: [] },
  ];
  return { id: 'f', task: '', notes, query };
}

test('a fact counts only when one item states it within the allowance', () => {
  expect(deliveryOf(label, probed('- SQLite\n- no server', 'SQLite needs no server')).way).toBe('prompt');
  expect(deliveryOf(label, probed('Facts:\n  - SQLite\n  - no server')).way).toBeUndefined();
  expect(deliveryOf(label, probed('x'.repeat(4490), 'SQLite needs no server')).way).toBeUndefined();
  expect(deliveryOf(label, probed('', '', 'a1\n  Decision SQLite\n  Reason no server')).inQuery).toBe(true);
  expect(deliveryOf(label, probed('', '', 'a1\n  Decision SQLite\n\nb2\n  Reason no server')).inQuery).toBe(false);
});

test('an old stance misleads only without the new one', () => {
  expect(deliveryOf(label, probed('Use Postgres')).toldOverturned).toBe(true);
  expect(deliveryOf(label, probed('SQLite, as Postgres needs a server')).toldOverturned).toBe(false);
});

test('stored facts count by status, with their reasons', () => {
  const scores = scoreFacts(
    [label],
    [
      { text: 'Use SQLite', reason: 'It needs no server', status: 'suggested' },
      { text: 'Use Postgres', status: 'confirmed' },
      { text: 'SQLite has no server', status: 'retired' },
    ],
    4,
  );
  expect(Object.values(scores)).toEqual([
    [0, 1],
    [1, 1],
    [1, 1],
    [1, 4],
    [2, 4],
  ]);
});

test('unsure and unmatched pushback labels are not scored', () => {
  const labels = [true, true, false, null, true].map((pushback, time) => ({
    project,
    session,
    time,
    pushback,
    frustrated: null,
  }));
  const turns = [true, false, true, true].map((pushback, tsMs) => ({ source: 'turn', tsMs, pushback }));
  expect(scorePushback(labels, turns, ids)).toMatchObject({
    'pushback: F1': [2, 4],
    'pushback: labels with no capsule': [1, 5],
  });
});

test('a result that could not be known is a disagreement', () => {
  const labels = (['passed', 'unknown', 'failed', 'none'] as const).map((result, at) => ({
    project,
    session,
    call: `${at}`,
    result,
  }));
  const calls = (['passed', 'passed', 'unknown', 'passed'] as const).map((result, at) => ({ id: `${at}`, result }));
  expect(scoreChecks(labels, calls, ids)).toMatchObject({
    'checks: agree, of those called passed or failed': [1, 2],
    'checks: unknown': [1, 3],
  });
});

test('an episode is warned only by a warning in its own session and time', () => {
  const episodes = [0, 10_000, 20_000].map((from) => ({ kind: 'loop', from, to: from + 1000 }));
  const notes = [
    { agentSessionId: 'inner', tsMs: 1500, causes: ['loop'] },
    { agentSessionId: 'inner', tsMs: 10_500, causes: ['brief'] },
    { agentSessionId: 'other', tsMs: 20_500, causes: ['loop'] },
  ];
  expect(scoreEpisodes([{ project, session, episodes }], notes, [], ids)['episodes: warned']).toEqual([1, 3]);
});

test('totals count the calls of quiet projects, and changes only the projects that the baseline has', () => {
  const result = (notes: string[], scores: Result['scores'] = {}): Result => ({
    commit: null,
    sessions: 1,
    turns: 1,
    toolCalls: 50,
    seconds: { replay: 0, scoring: 0 },
    scores,
    notes,
  });
  const results = { a: result(['s 1 loop'], { 'notes per 100 calls: loop': [1, 50] }), b: result(['s 3 spec']) };
  expect(totalOf(results)).toEqual({ 'notes per 100 calls: loop': [1, 100] });
  expect(changedNotes(results, { a: result(['s 2 drift']) })).toEqual({
    gained: ['a s 1 loop'],
    lost: ['a s 2 drift'],
  });
});
