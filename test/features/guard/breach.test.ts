import { expect, test } from 'vitest';
import type { StoredFact } from '../../../src/features/facts/api.ts';
import { callAgainstRules } from '../../../src/features/facts/conflicts.ts';
import { breachesOf } from '../../../src/features/guard/rules/breach.ts';
import { constraintsOf } from '../../../src/features/guard/rules/constraints.ts';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import { digestCall } from '../../../src/tools/digest-call.ts';
import { splitShell } from '../../../src/tools/shell.ts';

function breaks(rule: string, call: string | ToolCall, { branch = 'master', ran = '' } = {}): boolean {
  const given: ToolCall = typeof call === 'string' ? { name: 'Bash', kind: 'shell', command: call } : call;
  const recorded = digestCall(given, { directory: '/project', root: '/project' });
  const breachOf = breachesOf(recorded, { branch: () => branch, ranSinceEdit: () => splitShell(ran) });
  return constraintsOf(rule).some(breachOf);
}

const edit = (path: string): ToolCall => ({ name: 'Edit', kind: 'edit', path });

test.each<[string, string | ToolCall]>([
  ['we use pnpm here', 'npm install'],
  ['we use pnpm here', 'cd web && CI=1 yarn add left-pad'],
  ['Use pnpm, not npm', 'npm test'],
  ['Always use pnpm in this repo, never npm.', 'npm ci'],
  ['never use npm', 'npm i'],
  ["Don't use npm in this project", 'npm i'],
  ['We use pnpm, never npm or yarn.', 'yarn'],
  ['This project uses uv', 'python -m pip install requests'],
  ['never use lodash', 'pnpm add lodash@4'],
  ['never commit to master', 'git add -A && git commit -m "x"'],
  ["Don't commit directly to the master branch", 'git commit -m x'],
  ['never push to main or master', 'git push'],
  ['never push to `release`', 'git push origin HEAD:release'],
  ['never force push', 'git push -f origin topic'],
  ['never force-push to main', 'git push --force origin main'],
  ['never use --no-verify', 'git commit --no-verify -m x'],
  ['never run `rm -rf`', 'rm -fr build'],
  ['never run terraform apply', 'terraform apply -auto-approve'],
  ['always run the linter before committing', 'git commit -m x'],
  ['never push without running the tests', 'git push'],
  ['always run `make fmt` before pushing', 'make test && git push'],
  ['never edit files in src/generated/', edit('src/generated/api.ts')],
  ['never touch the migrations folder', 'sed -i s/a/b/ db/migrations/001.sql'],
  ['never use console.log', { ...edit('a.ts'), oldText: 'run()', newText: 'console.log(run())' }],
  ['do not modify *.lock files', edit('Cargo.lock')],
  ['never edit package-lock.json by hand', edit('package-lock.json')],
])('%j is broken by %j', (rule, call) => {
  expect(breaks(rule, call)).toBe(true);
});

test.each<[string, string | ToolCall]>([
  ['we use pnpm here', 'pnpm install'],
  ['we use pnpm here', 'grep -r "npm install" docs'],
  ['we use pnpm here', 'git commit -m "drop npm install"'],
  ['we use pnpm here', 'npm install -g pnpm'],
  ['we use pnpm here', 'npm view react version'],
  ['we use bun for the scripts folder', 'npm install'],
  ['This project uses uv', 'uv pip install requests'],
  ['never commit to master', 'git checkout -b fix && git commit -m x'],
  ['never commit to master', 'git log master'],
  ['never commit to master', 'cd /tmp/demo && git commit -m x'],
  ['never commit secrets to master', 'git commit -m x'],
  ['never push to master', 'git push origin topic'],
  ['never push to master unless I say so', 'git push'],
  ['never force push', 'git push --force-with-lease'],
  ['never force push to master', 'git push origin master'],
  ['always run the linter before committing', 'npm run lint && git commit -m x'],
  ['never edit files in src/generated/', edit('src/generated.ts')],
  ['never edit dist/, change src/ instead', edit('src/a.ts')],
  ['never use `console.log`', { ...edit('a.ts'), oldText: 'console.log(1)', newText: 'console.log(2)' }],
  ['never use docker in CI', 'docker build .'],
  ['always write clear names', 'npm install'],
])('%j is not broken by %j', (rule, call) => {
  expect(breaks(rule, call)).toBe(false);
});

test('a commit on another branch, or after the check, keeps the rule', () => {
  expect(breaks('never commit to master', 'git commit -m x', { branch: 'topic' })).toBe(false);
  expect(breaks('always run the linter before committing', 'git commit -m x', { ran: 'npx eslint .' })).toBe(false);
  expect(breaks('always run the linter before committing', 'git commit -m x', { ran: 'npm test' })).toBe(true);
});

test("under the strict policy a teammate's rule is advice, and the user's own denies", () => {
  const call = digestCall(
    { name: 'Bash', kind: 'shell', command: 'npm i' },
    { directory: '/project', root: '/project' },
  );
  const own: StoredFact = { id: 'own', text: 'we use pnpm here', tsMs: 0, source: 'added', confirmed: true };
  const shared = { ...own, id: 'shared', origin: { author: 'dev', member: 'm' } };
  const findings = callAgainstRules(call, [own, shared], { branch: () => 'main', ranSinceEdit: () => [] }, true);
  expect(findings.map(({ deny }) => deny)).toEqual([true, undefined]);
  expect(findings[1]?.text).toContain('dev, a teammate');
});
