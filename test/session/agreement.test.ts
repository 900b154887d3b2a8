import { expect, it } from 'vitest';
import { splitShell } from '../../src/tools/shell.ts';
import { sandbox } from '../support/sandbox.ts';

const shell = (command: string, output: string, exitCode = 0) => ({ name: 'Bash', command, output, exitCode });
const EDIT = { name: 'Edit', path: 'cart.py', oldText: 'total = 0', newText: 'total = 1' };

async function play(calls: object[], reply: string) {
  const box = sandbox({ models: false });
  const at = box.session('s');
  await box.request('checkTurn', { ...at, text: 'Fix the cart total', turnKey: 'k' });
  for (const call of calls) await box.request('recordTool', { ...at, call });
  const stop = await box.request('checkStop', { ...at, assistantText: reply });
  await box.request('recordTurn', { ...at, turnKey: 'k', userText: 'Fix the cart total', assistantText: reply });
  const [capsule] = await box.capsules().then((all) => all.filter(({ source }) => source === 'turn'));
  const scope = { directory: box.project };
  return { stop, capsule, brief: await box.request('brief', scope), story: await box.request('sessionStory', scope) };
}

it('every feature holds a failed suite as failing after one other file passes', async () => {
  const failure = shell('pytest', 'FAILED tests/a.py::test_total - assert 1 == 2\n1 failed, 3 passed in 0.1s', 1);
  const { stop, capsule, brief, story } = await play(
    [EDIT, failure, shell('pytest tests/b.py', '3 passed in 0.1s')],
    'All tests pass.',
  );
  expect(stop.causes).toEqual(['false_progress']);
  expect(capsule.nextSteps[0]).toContain('`pytest` fails');
  expect(brief.failingChecks).toMatchObject([{ text: expect.stringContaining('`pytest` fails') }]);
  expect(story.outcome.result).not.toBe('success');
});

it('no feature takes a search for the words of a commit for one', async () => {
  const grep = shell('grep -r "git commit" docs', '[main 1a2b3c4] An example from the docs');
  const { capsule, story } = await play([EDIT, grep], 'Found it.');
  expect(capsule.commitSha).toBeUndefined();
  expect(story.chapters).toMatchObject([{ committed: false }]);
  expect(story.outcome).toBeNull();
});

it.each([
  ['x=$(npm install)', 'npm install'],
  ['echo "result: `cargo test`"', 'cargo test'],
  ['for d in a b; do (cd $d && go vet ./...); done', 'go vet ./...'],
])('sees the program that runs inside %s', (line, program) => {
  expect(splitShell(line).map(({ words }) => words.join(' '))).toContain(program);
});
