import { expect, test } from 'vitest';
import type { JournalEvent } from '../../src/protocol/journal.ts';
import { callsIn, pastTurns } from '../../src/session/replay.ts';
import { ask, journal, modelOf, read, run, turn } from '../features/history/sessions.ts';

const shape = (events: JournalEvent[]) =>
  pastTurns(modelOf(events)).map(({ request, events }) => [request, callsIn(events).length]);

test('a turn that is sent back and revised stays one turn', () => {
  const events = journal(ask('Fix it'), run('a'), turn('1'), run('b'), turn('1'), ask('Next'), run('c'));
  expect(shape(events)).toEqual([
    ['Fix it', 2],
    ['Next', 1],
  ]);
});

test('a client without prompts has its calls given to the record that follows them', () => {
  const events = journal(run('a'), turn('1', { userText: 'One' }), run('b'), run('c'), turn('2', { userText: 'Two' }));
  expect(shape(events)).toEqual([
    ['One', 1],
    ['Two', 2],
  ]);
});

test("a sub-agent's calls, read after the whole parent, go to the turn that they served", () => {
  const [first, second, late] = journal(ask('One'), ask('Two'), { ...read('a.ts'), agentId: 'helper' });
  expect(shape([first, second, { ...late, tsMs: first.tsMs + 1 }])).toEqual([
    ['One', 1],
    ['Two', 0],
  ]);
});
