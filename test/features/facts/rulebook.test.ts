import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { StoredFact } from '../../../src/features/facts/api.ts';
import { asksAgainst } from '../../../src/features/facts/rules/opposition.ts';
import { saidIn } from '../../../src/features/facts/rules/pick-up.ts';
import { activeRules, hear } from '../../../src/features/facts/rules/rulebook.ts';
import { RecordLog } from '../../../src/store/record-log.ts';
import { scratchFolder } from '../../support/scratch.ts';

/** The rules that stand after prompts, each given with its time, in the order of their arrival. */
function after(...prompts: [number, string][]): string[] {
  const rules = new RecordLog<StoredFact>(join(scratchFolder(), 'rules.jsonl'));
  for (const [tsMs, prompt] of prompts) hear(rules, saidIn(prompt), { agentKind: 'claude', agentSessionId: 's', tsMs });
  return activeRules(rules).map(({ text }) => text);
}

test.each([
  ['we use pnpm here', 'From now on use npm'],
  ['we use pnpm here', "Let's switch to yarn"],
  ['we use pnpm here', 'We use npm now'],
  ['never use mocks in tests', 'Always use mocks in tests'],
  ['Always use tabs, not spaces', 'From now on use spaces'],
  ['never commit to master', 'From now on commit to master'],
])('%j gives way to a later %j, whichever is read first', (earlier, later) => {
  expect(after([1, earlier], [2, later])).toEqual([later]);
  expect(after([2, later], [1, earlier])).toEqual([later]);
});

test.each([
  ['never commit to master', "It's fine to commit to master now"],
  ['never commit to master', 'I changed my mind, you can commit to master from now on'],
  ['we use pnpm here', "We don't use pnpm anymore"],
  ['we use pnpm here', 'Forget the pnpm rule'],
  ['always run the linter before committing', "You don't need to run the linter before committing anymore"],
])('%j is taken back by %j', (rule, prompt) => {
  expect(after([1, rule], [2, prompt])).toEqual([]);
});

test.each([
  ['never commit to master', "It's fine to commit to master this time"],
  ['never commit to master', 'Is it ok to commit to master now?'],
  ['never commit to master', 'Why did you commit to master?'],
  ['we use pnpm here', 'The README no longer mentions the logo'],
  ['we use pnpm here', 'Remove the lint rule for semicolons'],
  ['we use pnpm here', 'never use npm'],
  ['always run the linter before committing', 'always run the tests before committing'],
])('%j outlasts %j', (rule, prompt) => {
  expect(after([1, rule], [2, prompt])).toContain(rule);
});

test('a rule said twice is one rule, and reading an old prompt again does not revive it', () => {
  expect(after([1, 'never commit to master'], [2, 'Never commit to master!'])).toHaveLength(1);
  expect(after([1, 'we use pnpm here'], [2, 'Forget the pnpm rule'], [1, 'we use pnpm here'])).toEqual([]);
  expect(after([1, 'we use pnpm here'], [2, 'We use npm now'], [3, 'we use pnpm here'])).toEqual(['we use pnpm here']);
});

test.each([
  ['Run npm install and start the server', 'we use pnpm here', true],
  ['Can you add dayjs with npm?', 'we use pnpm here', true],
  ['Fix the typo and commit it to master', 'never commit to master', true],
  ['Why does npm install fail in CI?', 'we use pnpm here', false],
  ['Add a badge for the npm version', 'we use pnpm here', false],
  ["Don't commit to master", 'never commit to master', false],
  ['Commit the fix and push it to main', 'never push to main', true],
  ['Commit and push to main', 'never commit to main', true],
  ['Commit this on a branch and open a PR to main', 'never commit to main', false],
  ['Commit and rebase on main', 'never commit to main', false],
  ['Add a CI check that blocks any commit to main', 'never commit to main', false],
  ['Add a hook to prevent force push', 'never force push', false],
  ['Change the README to replace npm install with pnpm install', 'we use pnpm here', false],
  ['Run pnpm install, since npm is broken', 'we use pnpm here', false],
  ['Add the tests and remove every console.log', 'never use console.log', false],
])('whether %j asks to break %j is %j', (prompt, rule, expected) => {
  expect(asksAgainst(prompt, rule)).toBe(expected);
});
