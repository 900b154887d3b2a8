import { expect, it } from 'vitest';
import { edit, notesFor, shell } from './play.ts';

const [BEFORE, AFTER] = ['2026-03-09T11:00:00.1234567Z', '2026-03-09T13:00:00.1234567Z'];
const log = (run: number, step = 'Run tests', time = AFTER) =>
  shell(
    `gh run view ${run} --log-failed | tail`,
    `linux\t${step}\t${time} ##[error]Process completed with exit code 1.`,
  );
const fix = (n: number) => [edit('ci/setup.yaml', `cache: ${n}`, `cache: ${n + 1}`), shell('git push', 'main -> main')];

it('a step of CI that outlives two pushed fixes is noted once, with those fixes', async () => {
  const notes = await notesFor([log(1), ...fix(1), log(2), ...fix(2), log(3), ...fix(3), log(4)]);
  expect(notes.map(({ text }) => text)).toEqual([
    expect.stringMatching(/`linux \/ Run tests` has failed again after each of 2 pushes.*cache: 2.*cache: 3/),
  ]);
});

it.each([
  ['a later step fails each time', [log(1), ...fix(1), log(2, 'Pack'), ...fix(2), log(3, 'Publish')]],
  ['an old run is read again', [log(1), ...fix(1), log(2), ...fix(2), log(2, 'Run tests', BEFORE)]],
  ['nothing was pushed', [log(1), ...fix(1), log(2), log(2), log(2)]],
])('there is no spiral in CI when %s', async (_, calls) => {
  expect(await notesFor(calls)).toEqual([]);
});
