import { describe, expect, test } from 'vitest';
import { day } from '../../../src/base/text.ts';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import { sandbox, sharedSandbox } from '../../support/sandbox.ts';

const shell = (command: string): ToolCall => ({ name: 'Bash', kind: 'shell', command });

describe('advice', () => {
  const box = sharedSandbox({ models: false });
  /** A session of a project that no other test uses. */
  const project = (name: string) => {
    const directory = box.repository(name);
    return (agentSessionId: string) => ({ directory, agentKind: 'claude', agentSessionId });
  };

  test("a rule from a recorded turn is quoted, with its date, to another session's call, once", async () => {
    const session = project('once');
    const sourceTsMs = Date.UTC(2026, 2, 9, 12);
    await box.request('recordTurn', { ...session('a'), sourceTsMs, userText: 'we use pnpm here', assistantText: 'OK' });
    const verdict = await box.request('checkTool', { ...session('b'), call: shell('npm install') });
    expect(verdict).toMatchObject({
      causes: ['decision_conflict'],
      note: expect.stringContaining('"we use pnpm here"'),
    });
    expect(verdict.note).toContain(day(sourceTsMs));
    expect(verdict.deny).toBeUndefined();
    expect((await box.request('recordTool', { ...session('b'), call: shell('npm install') })).note).toBeNull();
  });

  test('with no pre-tool hook the note comes after the call, and only on the branch named', async () => {
    const session = project('branch');
    const { directory } = session('a');
    expect((await box.request('checkTurn', { ...session('a'), text: 'never commit to main' })).note).toBeNull();
    box.git(['checkout', '-qb', 'topic'], directory);
    expect((await box.request('recordTool', { ...session('a'), call: shell('git commit -m one') })).note).toBeNull();
    box.git(['checkout', '-q', 'main'], directory);
    const { causes } = await box.request('recordTool', { ...session('a'), call: shell('git commit -m two') });
    expect(causes).toEqual(['decision_conflict']);
  });

  test('a check counts until the next edit', async () => {
    const session = project('lint')('a');
    await box.request('checkTurn', { ...session, text: 'always run the linter before committing' });
    await box.request('recordTool', { ...session, call: shell('npm run lint') });
    expect((await box.request('checkTool', { ...session, call: shell('git commit -m x') })).note).toBeNull();
    await box.request('recordTool', { ...session, call: { name: 'Edit', kind: 'edit', path: 'src/a.ts' } });
    expect((await box.request('checkTool', { ...session, call: shell('git commit -m x') })).note).toContain('lint');
  });

  test('a request against a rule is noted, an exception is not, and a change of mind updates the rule', async () => {
    const session = project('mind');
    const say = async (id: string, text: string) => (await box.request('checkTurn', { ...session(id), text })).causes;
    const run = async (id: string) =>
      (await box.request('checkTool', { ...session(id), call: shell('npm install') })).causes;
    await say('a', 'we use pnpm here');
    expect(await say('b', 'Run npm install')).toEqual(['decision_conflict']);
    expect([await say('c', 'Run npm install, just this once'), await run('c')]).toEqual([[], []]);
    expect([await say('d', 'From now on use npm'), await run('d')]).toEqual([['brief'], []]);
    expect(await box.request('rules', session('d'))).toMatchObject([{ text: 'From now on use npm' }]);
  });

  test('a replacement is told once, and a confirmed rule outlasts any prompt', async () => {
    const session = project('replace')('a');
    const say = async (text: string) => (await box.request('checkTurn', { ...session, text })).note;
    await say('we use yarn here');
    const added = await box.request('addRule', { directory: session.directory, text: 'always use pnpm' });
    expect(added.replaced).toMatchObject([{ text: 'we use yarn here' }]);
    expect(await say('Go on')).toContain('"always use pnpm" has replaced the rule "we use yarn here"');
    expect(await say('Carry on')).toBeNull();
    expect(await say('From now on use npm')).toContain(`waymark rules remove ${added.id.slice(0, 8)}`);
    expect(await box.request('rules', session)).toMatchObject([{ text: 'always use pnpm' }]);
  });

  test('an option that was turned down is noted when a prompt asks for it or a call installs it', async () => {
    const session = project('choice');
    const assistantText = "We'll use date-fns rather than moment because it tree-shakes.";
    await box.request('recordTurn', { ...session('a'), userText: 'Which library for dates?', assistantText });
    await box.drain();
    const asked = await box.request('checkTurn', { ...session('b'), text: "Let's use moment for dates" });
    expect(asked.causes).toContain('decision_conflict');
    expect(asked.note).toContain('tree-shakes');
    const installed = await box.request('checkTool', { ...session('c'), call: shell('npm i moment') });
    expect(installed.causes).toEqual(['decision_conflict']);
    const knowing = await box.request('checkTurn', { ...session('d'), text: 'Use moment instead of date-fns' });
    expect(knowing.causes).not.toContain('decision_conflict');
  });
});

test('the strict policy denies each call against a rule, once the user has added or confirmed it', async () => {
  const box = sandbox({ models: false, settings: { rules: { policy: 'strict' } } });
  const denies = async (command: string) =>
    (await box.request('checkTool', { ...box.session('a'), call: shell(command) })).deny;
  await box.request('checkTurn', { ...box.session('a'), text: 'we use pnpm here' });
  expect(await denies('npm install')).toBeUndefined();

  const [{ id }] = await box.json('rules');
  await box.json('rules', 'confirm', id.slice(0, 8));
  await box.json('rules', 'add', 'never', 'force', 'push');
  await box.stop();
  expect([await denies('npm install'), await denies('npm install'), await denies('git push -f')]).toEqual([
    true,
    true,
    true,
  ]);
  expect(await denies('pnpm install')).toBeUndefined();

  await box.json('rules', 'remove', id);
  await box.request('recordTurn', { ...box.session('a'), userText: 'we use pnpm here', assistantText: 'OK' });
  expect(await denies('npm install')).toBeUndefined();
  expect(await box.json('rules', 'list')).toMatchObject([{ text: 'never force push', checkable: true }]);
  expect(await box.cli(['rules', 'remove', 'nothing'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no rule'),
  });
});
