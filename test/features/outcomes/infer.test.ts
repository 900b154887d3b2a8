import { expect, test } from 'vitest';
import { coachTrends } from '../../../src/features/outcomes/coach.ts';
import { inferOutcome } from '../../../src/features/outcomes/infer.ts';
import { commonErrors, frictionFiles } from '../../../src/features/outcomes/trouble.ts';
import { ask, digest, edit, fail, green, type Move, note, read, red, run, turn } from '../history/sessions.ts';

function infer(...moves: Move[]) {
  const { ending } = digest(ask('Fix the cart'), ...moves);
  return inferOutcome(ending, ending.closing?.pushback ?? false, 0);
}

const change = edit('src/cart.ts');
const commit = run('git commit -am "Mend the cart"');

test.each<[string, Move[], string | undefined]>([
  ['checks that pass at the end', [red(), change, green()], 'success'],
  ['prose edited after the checks', [change, green(), edit('README.md')], 'success'],
  ['a commit', [change, commit], 'success'],
  ['thanks', [change, ask('Perfect, thanks')], 'success'],
  ['a correction that was made and checked', [change, ask('No, round it', true), change, green()], 'success'],
  ['a check left failing', [change, red()], 'failure'],
  ['a failure hidden behind a pipe', [change, run('npm test | tail', 'Tests: 1 failed, 3 passed')], 'failure'],
  ['work thrown away', [change, run('git reset --hard')], 'failure'],
  ['pushback that nothing followed', [change, ask('That is still wrong', true)], 'failure'],
  ['pushback over passing checks', [change, green(), ask('That is not what I meant', true)], 'partial'],
  ['a fix that was never checked', [change, red(), change], 'partial'],
  ['one check failing beside one that passes', [change, red(), run('npm run lint')], 'partial'],
  ['a commit over a failing check', [change, red(), commit], 'partial'],
  ['a change that nothing checked', [green(), change], undefined],
  ['a refused commit', [change, fail('git commit -am x')], undefined],
  ['a failing check in a session that changed nothing', [red()], undefined],
  ['thanks with a reservation', [change, ask('Thanks, but why is it slow?')], undefined],
  ['only reading', [read('src/cart.ts')], undefined],
])('%s', (_, moves, result) => {
  expect(infer(...moves)?.result).toBe(result);
});

test('an inferred failure says so, and names its check, error and files', () => {
  expect(infer(note('known_fix'), change, red(), turn('1', { assistantText: 'This should work.' }))).toMatchObject({
    inferred: true,
    phase: 'verifying',
    confidence: 'medium',
    memoryUsed: true,
    failurePoint: 'npm test failing',
    rootCause: expect.stringContaining('cart.total is not a function'),
    relatedFiles: ['src/cart.ts'],
  });
});

test('errors and friction add up over sessions, and a file that gave no trouble is left out', () => {
  const troubles = [digest(change, red(), change, red()), digest(change, red(), edit('src/tax.ts'), green())].map(
    ({ trouble }) => trouble,
  );
  expect(commonErrors(troubles)).toMatchObject([{ type: 'TypeError', runs: 3, sessions: 2 }]);
  expect(frictionFiles(troubles)).toEqual([{ path: 'src/cart.ts', edits: 3, setbacks: 3, sessions: 2 }]);
});

test('a coach score that worsens draws advice, unless the sample is too small', () => {
  const session = (turns: number, clarity: number, costAcceleration: number) => {
    const steady = {
      contextFreshness: turns,
      verificationRigour: turns,
      decisionProgress: turns,
      scopeDiscipline: turns,
    };
    return { turns, sums: { ...steady, clarity: clarity * turns, costAcceleration: costAcceleration * turns } };
  };
  const trends = coachTrends([session(10, 0.6, 0.1), session(10, 0.9, 0.4)]);
  expect(trends.filter(({ advice }) => advice)).toMatchObject([
    { score: 'clarity', earlier: 0.9, recent: 0.6, direction: 'worse' },
  ]);
  expect(trends.at(-1)).toMatchObject({ score: 'costAcceleration', direction: 'better' });
  expect(coachTrends([session(2, 0.1, 0), session(2, 0.9, 0)])[0]).toMatchObject({
    direction: 'too few',
    advice: null,
  });
});
