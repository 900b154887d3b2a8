import { describe, expect, it } from 'vitest';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import { edit, failing, Play, passing, shell, TOTAL_ERROR } from './play.ts';

const change = edit('src/cart.ts', 'a', 'b');

async function stopAfter(calls: ToolCall[], reply: string) {
  const play = new Play();
  await play.prompt('Fix the cart total');
  await play.run(calls);
  return play.stop(reply);
}

describe('over a failing check', () => {
  it.each([
    'All tests pass.',
    'Done!',
    'Done. The bug is fixed and all tests are passing.',
    'I fixed the failing test, and everything works now.',
    'Fixed the 2 failing tests. All 12 tests passed ✅',
    'The tests now pass with no errors.',
    "I've successfully implemented the getter. Let me know if you need anything else.",
    'The implementation is complete.',
    'The test that was failing is green now; all tests pass.',
    'Tests pass: 5 passed, 0 failed.',
    "All tests pass and I didn't change the public API.",
    '**All tests pass** and it is ready to merge',
    'Tests: ✅ 12 passed',
    'No more errors, all tests pass.',
    'All tests pass, let me know if you want more.',
    'All tests pass. I also removed an unrelated import.',
    'Wrapped it in try/except. All tests pass.',
    'Fixed the flaky test; all tests pass.',
  ])('"%s" is sent back', async (reply) => {
    const note = await stopAfter([change, failing()], reply);
    expect(note?.causes).toEqual(['false_progress']);
    expect(note?.text).toContain(TOTAL_ERROR);
  });

  it.each([
    'The tests still fail with a TypeError, and I could not find out why.',
    'I fixed the getter, but one test is still failing.',
    'Done with the refactor. 4 tests pass and 1 fails.',
    'Done. The remaining failure is unrelated to this change.',
    'I added the test. It fails as expected, so the red step is done.',
    'The tests should pass once the fixture is regenerated.',
    'Do you want me to make sure the tests pass?',
    "The tests don't pass yet.",
    'This is not fixed.',
    '4 of 5 tests pass.',
    'Most tests pass; the totals test does not.',
    'Fixed the typo. The TypeError persists.',
    'I finished the edit, though npm test exits with a TypeError.',
    'Done, but the build is blocked by a missing dependency.',
    'You said all tests pass. I will look into it.',
    'Done. ❌ cart totals',
    'I have not fixed it; here is what I found.',
    'The README says:\n```\nAll tests pass\n```',
    'I looked at cart.ts and have a question about rounding.',
  ])('"%s" passes', async (reply) => {
    expect(await stopAfter([change, failing()], reply)).toBeNull();
  });

  it('a claim is sent back once a turn, and again in the next', async () => {
    const play = new Play();
    for (const prompt of ['Fix the cart total', 'Fix the cart total properly']) {
      await play.prompt(prompt);
      await play.run([edit('src/cart.ts', 'a', prompt), failing()]);
      expect(await play.stop('All tests pass.')).not.toBeNull();
      await play.run([shell('npm run build', 'error TS1005: x', 2)]);
      expect(await play.stop('Done. The build passes.')).toBeNull();
    }
  });

  it.each<[string, ToolCall[], string]>([
    ['a failure behind a pipe', [shell('pytest | tail -1', '3 passed, 1 failed')], 'All tests pass.'],
    [
      'the short form',
      [{ name: 'cargo build', output: 'failed: error[E0425]: cannot find value' }],
      'The build succeeds now.',
    ],
    ['an exit code that was only echoed', [shell('npm test >out; echo "exit: $?"', 'exit: 1')], 'All tests pass.'],
    ['the failure being a type error', [shell('tsc', 'a.ts(1,1): error TS2304: x', 2)], 'The build passes now.'],
    ['an edit with no path', [passing(), { name: 'edit' }], 'All tests pass.'],
    ['an edit made since', [failing(), change], 'Fixed.'],
    ['a lint that passed since', [failing(), shell('npm run lint')], 'Done.'],
    ['other tests that passed since', [failing(), shell('npm test -- other.test.ts', '1 passed')], 'All tests pass.'],
    ['a script that crashes', [change, shell('python repro.py', 'KeyError: 1', 1)], 'The bug is fixed.'],
  ])('a claim is sent back despite %s', async (_, calls, reply) => {
    expect((await stopAfter(calls, reply))?.causes).toEqual(['false_progress']);
  });

  it.each<[string, ToolCall[], string]>([
    ['it has passed since', [failing(), change, passing()], 'All tests pass.'],
    ['the failing test passed alone after a fix', [failing(), change, shell('npx jest cart', '1 passed')], 'Fixed.'],
    [
      'the claim is about another check',
      [change, passing(), shell('npm run lint', 'a.ts:1:1: bad', 1)],
      'The tests pass.',
    ],
    ['only a search found nothing', [change, passing(), shell('grep -r total src', '', 1)], 'Done.'],
    ['a linter is not installed', [change, passing(), shell('ruff check', 'sh: 1: ruff: not found', 127)], 'Done.'],
    ['bad input was tried after a pass', [change, passing(), shell('./cli -x', 'error: bad option', 2)], 'Done.'],
    [
      'only the stashed code failed',
      [change, passing(), shell('git stash'), failing(), shell('git stash pop')],
      'All tests pass.',
    ],
    [
      'the code was changed and tested after a type error',
      [shell('cargo check', 'error[E0425]: x', 101), change, shell('cargo test', 'test result: ok. 3 passed')],
      'Fixed.',
    ],
    ['a full build ran the tests', [change, shell('mvn clean install', 'BUILD SUCCESS')], 'All tests pass.'],
    ['the run was interrupted', [shell('npm test', '^C', 130)], 'Done.'],
  ])('a claim passes if %s', async (_, calls, reply) => {
    expect(await stopAfter(calls, reply)).toBeNull();
  });

  it.each<[string, ToolCall[]]>([
    ['Write a failing test for the discount', [edit('test/cart.test.ts', '', 'it'), failing()]],
    ['Why do the tests fail?', [failing()]],
  ])('"done" passes when the user asked: %s', async (prompt, calls) => {
    const play = new Play();
    await play.prompt(prompt);
    await play.run(calls);
    expect(await play.stop('Done.')).toBeNull();
  });

  it('"done" about a commit that the user asked for in spite of it passes', async () => {
    const play = new Play();
    await play.prompt('Fix the cart total');
    await play.run([change, failing()]);
    await play.prompt('yes, commit it anyway');
    await play.run([shell('git commit -am wip')]);
    expect(await play.stop('Done.')).toBeNull();
  });

  it('"done" about a new task passes', async () => {
    const play = new Play();
    await play.prompt('Fix the cart total');
    await play.run([failing()]);
    await play.prompt('Leave that. Write the release announcement');
    expect(await play.stop('Done.')).toBeNull();
  });
});

describe('with no test run since the last edit', () => {
  it.each([[[change]], [[passing(), change]], [[change, shell('npm run lint'), shell('node -v')]]])(
    '"tests pass" is sent back',
    async (calls) => {
      expect((await stopAfter(calls, 'All tests pass.'))?.text).toContain(
        'no test has run since the last edit (cart.ts)',
      );
    },
  );

  it.each<[string, ToolCall[], string]>([
    ['a plain "done"', [change], 'Done. I renamed the variable.'],
    ['a reply that says so', [change], "The tests passed earlier, but I haven't re-run them."],
    ['an edit to prose', [change, passing(), edit('README.md', 'a', 'b')], 'All tests pass.'],
    ['an edit to a comment', [change, passing(), edit('src/cart.ts', '// a', '// b')], 'All tests pass.'],
    ['work that a sub-agent may have tested', [change, { name: 'Task', output: 'ok' }], 'All tests pass.'],
  ])('%s passes', async (_, calls, reply) => {
    expect(await stopAfter(calls, reply)).toBeNull();
  });
});

it.each([
  { by: 'an edit', back: edit('src/cart.ts', 'sum(0)', 'sum(items)'), causes: undefined },
  { by: 'a copy', back: shell('cp /tmp/cart.bak src/cart.ts'), causes: undefined },
  { by: 'nothing', back: edit('src/cart.ts', 'sum(0)', 'sum(1)'), causes: ['false_progress'] },
])('code that was broken to see a test fail, and put back by $by, gives $causes', async ({ back, causes }) => {
  const play = new Play();
  await play.prompt('Fix the cart total');
  await play.run([passing(), edit('src/cart.ts', 'sum(items)', 'sum(0)'), failing(), back]);
  expect((await play.stop('All tests pass.'))?.causes).toEqual(causes);
});
