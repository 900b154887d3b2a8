import { expect, test } from 'vitest';
import { rulesIn, saidIn } from '../../../src/features/facts/rules/pick-up.ts';

const picked = (prompt: string): string[] => rulesIn(saidIn(prompt));

test.each([
  'we use pnpm here',
  'never commit to master',
  'always run the linter before committing',
  'From now on, always write tests first.',
  'We use pnpm, not npm.',
  'This project uses uv.',
  "don't use npm, use pnpm",
  'Only use pnpm in this repo',
  'For this project always use yarn',
  'Do not commit to master.',
  "Don't ever force push.",
  'Use tabs in Makefiles from now on',
  'You must never edit files under vendor/',
  "We don't use default exports in this repo.",
  'Run the type check before every commit.',
  'Do not use npm in this project, use pnpm.',
  'No force pushes, ever.',
  'Only use pnpm.',
  'You must not modify package-lock.json by hand.',
  'Never store secrets in the repo.',
  'Our convention is to use snake_case for columns.',
])('%j is a rule', (prompt) => {
  expect(picked(prompt)).toEqual([prompt]);
});

test.each([
  ['Add the endpoint. Oh, and never push to main.', ['never push to main.']],
  ['Fix the login bug, and never commit to master', ['never commit to master']],
  ['No, we use pnpm here, never npm!', ['we use pnpm here, never npm!']],
  ['We use pnpm here and never commit to master.', ['We use pnpm here', 'never commit to master.']],
  ['Remember: always run `make fmt` before pushing', ['always run `make fmt` before pushing']],
  ['House rule: migrations get their own PR', ['migrations get their own PR']],
])('the rules in %j are %j', (prompt, rules) => {
  expect(picked(prompt)).toEqual(rules);
});

test.each([
  'Always show the footer on mobile.',
  'The worker should retry and never skip a job.',
  'The variable is never used.',
  'No tests in this repo.',
  'Should we always use transactions?',
  'Maybe we use pnpm here',
  'Never mind, go on',
  'Never use mocks in this test.',
  "Don't push for now",
  'we use the cache to speed things up',
  'Always use that instead',
  'Use the retry helper in this repo',
  'In the future we will support plugins',
  'It printed:\n```\nnever commit to master\n```',
  '> always run the linter before committing',
  `Implement this plan.\n${'Each step has a test of its own. '.repeat(80)}\nNever use globals.`,
])('%j holds no rule', (prompt) => {
  expect(picked(prompt)).toEqual([]);
});
