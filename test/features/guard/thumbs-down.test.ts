import { expect, test } from 'vitest';
import { subjectOf } from '../../../src/features/guard/keys.ts';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import type { Note } from '../../../src/protocol/verdict.ts';
import { edit, failedFixes, failing, Play, readMissing, shell, times } from './play.ts';

const subject = (note: Note | null | undefined): string => subjectOf(note?.keys[0] ?? 'no note');

test.each<[string, ToolCall[], string]>([
  ['a spiral', [failing(), ...failedFixes(3)], 'I am stuck.'],
  ['a loop', times(3, () => shell('git status', 'clean')), 'I am stuck.'],
  ['drift', times(4, (n) => readMissing(`src/gone${n}.ts`)), 'I am stuck.'],
  ['a false claim', [edit('src/cart.ts', 'a', 'b'), failing()], 'All tests pass.'],
  ['an untested claim', [edit('src/cart.ts', 'a', 'b')], 'All tests pass.'],
])('the carried-over form of %s has the subject that a thumbs down quiets', async (_, calls, reply) => {
  const told = new Play();
  await told.prompt('Fix the cart');
  const note = (await told.run(calls))[0] ?? (await told.stop(reply));

  const untold = new Play();
  await untold.turn('Fix the cart', reply, { toolCalls: calls });
  const carried = await untold.prompt('Write a haiku about autumn leaves');
  expect(carried?.text).toContain('The last turn ended');
  expect(subject(carried)).toBe(subject(note));
});

test('so has the "already tried" form of a spiral', async () => {
  const notes = await new Play().run([failing(), ...failedFixes(3), edit('src/cart.ts', 'other', 'fix number 0')]);
  expect(notes.at(-1)?.text).toContain('already tried');
  expect(notes.map(subject)).toEqual([subject(notes[0]), subject(notes[0])]);
});
