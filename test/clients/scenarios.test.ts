import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Capsule } from '../../src/protocol/capsule.ts';
import { journal } from '../support/hooks.ts';
import { type Sandbox, sandbox } from '../support/sandbox.ts';
import { CLIENT_NAMES, CLIENTS } from './rig/clients.ts';
import { newNotes, prepare, run, sumLine } from './rig/workbench.ts';

const { claude, copilot } = CLIENTS;

const turns = async (box: Sandbox): Promise<Capsule[]> =>
  (await box.capsules()).filter(({ source }: Capsule) => source === 'turn');

test('a decision made in Claude Code is recalled in Copilot CLI, and importing both adds nothing', async () => {
  const box = sandbox();
  await prepare(box, ['claude', 'copilot']);
  const decision = 'We will use Postgres for the invoice queue, because jobs must commit in the ledger transaction.';
  await run(box, 'claude', { prompt: 'Should the invoice queue use Redis or Postgres?', steps: [decision] });
  const prompt = 'Should we switch the invoice queue from Postgres to Redis?';
  const later = await run(box, 'copilot', { prompt, steps: [copilot.shell('ls'), 'No.'] });
  expect(newNotes(later, 0).join()).toContain('ledger transaction');

  expect(await box.json('import')).toMatchObject({ sessions: 0, turns: 0, toolCalls: 0 });
  expect((await turns(box)).map(({ agentKind }) => agentKind)).toEqual(['claude', 'copilot']);
});

test('Codex is handed the work that Claude Code had to leave in the middle of a turn', async () => {
  const box = sandbox({ models: false });
  await prepare(box, ['claude', 'codex']);
  const prompt = 'Make the failing test of sum pass, and leave sum.test.js as it is';
  const edit = claude.edit(join(box.project, 'sum.js'), sumLine('a - b'), sumLine('a * b'));
  await run(box, 'claude', { prompt, steps: [edit, claude.shell('node --test'), ...Array(8).fill({ fail: true })] });
  const later = await run(box, 'codex', { prompt: 'carry on', steps: ['Later.'] });
  const handoff = newNotes(later, 0).at(-1);
  for (const part of [prompt, 'a * b', '6 !== 5']) expect(handoff).toContain(part);
});

test.each(['claude', 'codex'] as const)("%s hears a file's trap when it edits that file", async (name) => {
  const box = sandbox();
  await prepare(box, [name]);
  const trap = 'The build copies sum.js into the firmware, where arrow functions with braces break the parser';
  await box.json('facts', 'add', trap, '--kind', 'trap');
  await box.drain();
  await box.json('config', 'set', 'notes.off', 'brief');
  const edit = CLIENTS[name].edit(join(box.project, 'sum.js'), sumLine('a - b'), sumLine('a + b'));
  const session = await run(box, name, { prompt: 'go on', steps: [edit, 'Edited.'] });
  expect([newNotes(session, 0), newNotes(session, 1)]).toEqual([[], [expect.stringContaining(trap)]]);
});

test("events count once when Copilot runs the user's hooks, the project's and the project's Claude hooks", async () => {
  const box = sandbox({ models: false });
  await prepare(box, ['claude', 'copilot'], '--project');
  await box.json('install', 'copilot');
  await run(box, 'copilot', { prompt: 'List the files', steps: [copilot.shell('ls'), 'Three files.'] });
  expect(await turns(box)).toMatchObject([{ agentKind: 'copilot', assistantText: 'Three files.' }]);
  expect(journal(box).filter(({ type }) => type === 'prompt' || type === 'tool')).toHaveLength(2);
});

test("Claude Code's failed edit is recorded, though it fires no hook of its own", async () => {
  const box = sandbox({ models: false });
  await prepare(box, ['claude']);
  const steps = [claude.edit(join(box.project, 'sum.js'), 'not there', 'x'), 'That failed.'];
  await run(box, 'claude', { prompt: 'Change the sum', steps });
  expect(journal(box).filter(({ type }) => type === 'tool')).toMatchObject([{ live: true, call: { failed: true } }]);
  expect(await turns(box)).toMatchObject([{ touchedPaths: [], toolOutcomes: [{ ok: false }] }]);
});

test('Claude Code is briefed again after a compaction, whose summary is not remembered', async () => {
  const box = sandbox({ models: false });
  await prepare(box, ['claude']);
  await run(box, 'claude', { prompt: 'Explain the sum', steps: ['It subtracts.'] });
  await box.json('rules', 'add', 'Never commit to master');
  await run(box, 'claude', { prompt: '/compact', steps: ['<summary>We looked at sum.</summary>'], resume: true });
  const notes = journal(box).filter(({ type }) => type === 'note' || type === 'session-start');
  expect(notes.slice(-2)).toMatchObject([{ reason: 'compact' }, { delivered: true, note: { causes: ['brief'] } }]);
  const next = await run(box, 'claude', { prompt: 'Now fix it', steps: ['Later.'], resume: true });
  expect(newNotes(next, 0).join()).toContain('Never commit to master');
  expect((await turns(box)).map(({ assistantText }) => assistantText)).toEqual(['It subtracts.', 'Later.']);
});

describe.each(CLIENT_NAMES)('%s, set up for one project,', (name) => {
  const { shell } = CLIENTS[name];

  test('is denied a call against a strict rule, and a turn that ends in an API error is still stored', async () => {
    const box = sandbox({ models: false });
    await prepare(box, [name], '--project');
    await box.json('rules', 'add', 'Never run `git tag`');
    await box.json('config', 'set', 'rules.policy', 'strict');
    const steps = [shell('git tag v1'), shell('echo allowed'), ...Array(8).fill({ fail: true })];
    const session = await run(box, name, { prompt: 'Prepare the release', steps });
    expect(box.git(['tag'])).toBe('');
    expect(newNotes(session, 1).join()).toContain('Never run');
    expect(await turns(box)).toMatchObject([
      {
        interrupted: true,
        toolOutcomes: expect.arrayContaining([expect.objectContaining({ command: 'echo allowed', ok: true })]),
      },
    ]);
  });
});

test.each([
  { last: 'npm pack', isOffered: true },
  { last: 'npm publish', isOffered: false },
])(
  "an accepted workflow that ends in $last is offered to Claude Code's model: $isOffered",
  async ({ last, isOffered }) => {
    const box = sandbox({ models: false });
    await prepare(box, ['claude']);
    for (const minor of [1, 2, 3]) {
      const commands = ['npm test', `npm version 1.${minor}.0`, 'npm run build', last];
      await box.request('recordTurn', {
        ...box.session(`release ${minor}`),
        userText: `Release version 1.${minor}.0`,
        assistantText: 'Published.',
        toolCalls: commands.map((command) => ({ name: 'Bash', kind: 'shell' as const, command, exitCode: 0 })),
      });
    }
    await box.drain();
    const [{ id }] = await box.json('workflows');
    const { files, description } = await box.json('workflows', 'accept', id);
    expect(files.filter(existsSync)).toHaveLength(1);
    const { requests } = await run(box, 'claude', { prompt: 'Hello there', steps: ['Hello.'] });
    expect(requests[0]?.text.includes(JSON.stringify(description).slice(1, 60))).toBe(isOffered);
  },
);

test('/outcome in Claude Code lands in the outcome log', async () => {
  const box = sandbox({ models: false });
  await prepare(box, ['claude']);
  await run(box, 'claude', { prompt: 'Fix the sum', steps: ['I could not.'] });
  const record = claude.mcp('record_outcome', { result: 'failure', rootCause: 'The sign was never changed' });
  const { requests } = await run(box, 'claude', {
    prompt: '/outcome failure',
    steps: [record, 'Recorded.'],
    resume: true,
  });
  expect(requests[0]?.text).toContain('came with the request: failure');
  const [{ id }] = await box.request('workspaces', { all: true });
  expect(readFileSync(join(box.home.workspaces, id, 'outcomes.jsonl'), 'utf8')).toContain('The sign was never changed');
  expect((await box.json('insights')).byOutcome).toMatchObject({ failure: 1, success: 0 });
});
