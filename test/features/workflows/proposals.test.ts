import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { removeSkill, writeSkill } from '../../../src/features/workflows/skill-files.ts';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import { type LlmReply, startLlmServer } from '../../support/llm-server.ts';
import { EVENTUALLY, sharedSandbox } from '../../support/sandbox.ts';
import { RELEASE_STEPS, release, run } from '../history/sessions.ts';

const box = sharedSandbox({ models: false });
const VERSIONS = ['1.2.0', '1.3.0', '1.4.0'];
let projects = 0;

/** A project of its own, with one session for each list of calls. */
async function project(sessions: ToolCall[][] = VERSIONS.map((version) => release(version))) {
  const directory = box.repository(`project-${++projects}`);
  let count = 0;
  const add = (toolCalls: ToolCall[], userText = 'Cut a release') =>
    box.request('recordTurn', {
      ...box.session(`p${projects}-s${++count}`),
      directory,
      userText,
      assistantText: 'Done.',
      toolCalls,
    });
  for (const calls of sessions) await add(calls);
  return {
    directory,
    add,
    list: () => box.request('workflows', { directory }),
    log: () => box.request('miningAttempts', { directory }),
  };
}

test('a procedure is found once, however its calls were reported', async () => {
  const { directory, add, list, log } = await project([]);
  await add(release('1.0.0'));
  await add(release('1.1.0').map((call) => (call.command ? { name: call.command, output: 'succeeded' } : call)));
  expect(await list()).toEqual([]);
  for (const call of release('1.2.0'))
    await box.request('recordTool', { ...box.session('calls-only', 'other'), directory, call });

  const found = await list();
  expect(found).toMatchObject([
    { status: 'proposed', sessions: 3, steps: RELEASE_STEPS, title: expect.stringMatching(/release/i) },
  ]);
  const logged = await log();
  expect(logged).toContainEqual(expect.objectContaining({ workflowId: found[0].id, result: 'queued' }));
  expect(await list()).toEqual(found);
  expect(await log()).toEqual(logged);
  expect(box.git(['status', '--porcelain'], directory)).toBe('');
});

test('a rejection sticks when the sequence recurs, even with a step more', async () => {
  const { directory, add, list } = await project();
  const [{ id }] = await list();
  await box.request('rejectWorkflow', { directory, id: id.slice(0, 6) });
  for (const minor of [5, 6, 7]) await add([...release(`1.${minor}.0`), run('gh release create latest')]);
  expect(await list()).toMatchObject([{ id, status: 'rejected', sessions: 6 }]);
});

test('a proposal gives way to a longer one that contains it', async () => {
  const { directory, list } = await project(VERSIONS.map((version) => release(version).slice(0, -1)));
  expect(await list()).toMatchObject([{ steps: RELEASE_STEPS.slice(0, -1) }]);
  for (const [at, version] of VERSIONS.entries()) {
    const session = { ...box.session(`p${projects}-s${at + 1}`), directory };
    await box.request('recordTool', { ...session, call: run('npm publish', version) });
  }
  expect(await list()).toMatchObject([{ steps: RELEASE_STEPS }]);
});

test('a session that a person calls a failure does not count', async () => {
  const { directory, list } = await project();
  expect(await list()).toHaveLength(1);
  await box.request('recordOutcome', { directory, result: 'failure' });
  expect(await list()).toEqual([]);
});

test('a step keeps the folder that an earlier call left the shell in, live and imported', async () => {
  const { directory, list } = await project([]);
  const web = join(directory, 'web');
  box.write(join(web, 'index.ts'), '');
  const calls = ['cd web && npm run lint', 'npm test', 'npm run build'].map((command) => run(command));
  for (const call of calls) await box.request('recordTool', { ...box.session('shell-live'), directory: web, call });
  const events = ['shell-a', 'shell-b'].flatMap((id) =>
    calls.map((call, at) => ({
      ...box.session(id),
      directory,
      workedIn: [directory, web],
      type: 'tool' as const,
      tsMs: at + 1,
      call,
    })),
  );
  await box.request('importEvents', { events });
  expect(await list()).toMatchObject([
    { steps: ['npm run lint', 'npm test', 'npm run build'].map((step) => `(cd web && ${step})`) },
  ]);
});

test.each([
  ['package.json', '\uFEFF{"scripts": {"ci": "npm run lint && npm test && npm run build"}}', 'the script ci'],
  ['Makefile', 'all:\r\n\ttrue\r\nci: all\r\n\tnpm run lint\r\n\tnpm test\r\n\tnpm run build\r\n', 'ci in Makefile'],
  ['.claude/commands/ci.md', 'Run `npm run lint`, `npm test` and `npm run build`.', '.claude/commands/ci.md'],
])('a proposal is withdrawn once %s has a command for it', async (file, content, name) => {
  const { directory, list, log } = await project(
    VERSIONS.map(() => ['npm run lint', 'npm test', 'npm run build'].map((step) => run(step))),
  );
  box.write(
    join(directory, 'package.json'),
    '{"scripts": {"lint": "npm run lint:js", "all": "npm test && npm run build"}}',
  );
  expect(await list()).toHaveLength(1);
  box.write(join(directory, file), content);
  expect(await list()).toEqual([]);
  expect(await log()).toContainEqual(expect.objectContaining({ reason: `the project has ${name} for it` }));
});

test("what a command of the user's set going is not proposed again", async () => {
  const { add, list } = await project([]);
  for (const version of VERSIONS) await add(release(version), `/release ${version}`);
  expect(await list()).toEqual([]);
});

test('one run proposes at most three, and the next takes up the rest', async () => {
  const procedure = (name: string) => ['one', 'two', 'three'].map((step) => run(`./${name}-${step}.sh`));
  const { list } = await project(['a', 'b', 'c', 'd'].flatMap((name) => VERSIONS.map(() => procedure(name))));
  expect(await list()).toHaveLength(3);
  expect(await list()).toHaveLength(4);
});

test("accepting writes a skill beside the user's own, and reverting removes only what is unchanged", async () => {
  const { directory, list } = await project();
  const [{ id, skill }] = await list();
  const cli = async (...args: string[]) =>
    JSON.parse((await box.cli(['workflows', ...args, '--json'], { cwd: directory })).stdout);
  const own = box.write(join(directory, '.claude/skills', /^name: (.*)/m.exec(skill)?.[1] ?? '', 'SKILL.md'), 'mine');

  const accepted = await cli('accept', id);
  const [file] = accepted.files;
  expect(accepted).toMatchObject({
    status: 'accepted',
    files: [expect.stringContaining(join(directory, '.claude/skills'))],
  });
  expect(readFileSync(file, 'utf8')).toContain('Run `git tag v<version>`');
  expect(readFileSync(file, 'utf8')).toContain(`name: ${file.split('/').at(-2)}\n`);
  expect((await box.cli(['workflows', 'reject', id], { cwd: directory })).code).toBe(1);
  expect(await cli('revert', id)).toMatchObject({ status: 'proposed', files: [], kept: [] });
  expect([existsSync(file), readFileSync(own, 'utf8')]).toEqual([false, 'mine']);

  box.write((await cli('accept', id)).files[0], 'improved');
  expect((await cli('revert', id)).kept).toEqual([file]);
  expect(readFileSync(file, 'utf8')).toBe('improved');
});

test('a skill that publishes gets a policy for Codex, which goes with it', () => {
  const folder = join(box.root, '.agents', 'skills');
  const wording = { name: 'release', title: 'Release', description: '', instructions: [], doneWhen: [] };
  const { files } = writeSkill(
    'abc',
    { steps: ['npm publish'], parameters: [], wording, namedBy: 'local', sources: [] },
    [folder],
  );
  expect(readFileSync(join(folder, 'release/agents/openai.yaml'), 'utf8')).toContain(
    'allow_implicit_invocation: false',
  );
  expect(removeSkill(files)).toEqual([]);
  expect(readdirSync(folder)).toEqual([]);
});

test('forgetting a session takes its words out of proposals, and a rejection still sticks', async () => {
  const { directory, add, list } = await project([release('7.7.7-beta.41'), release('1.3.0'), release('1.4.0')]);
  const [{ id, skill }] = await list();
  expect(skill).toContain('7.7.7-beta.41');
  await box.request('rejectWorkflow', { directory, id });
  await box.request('forget', { directory, agentSessionId: `p${projects}-s1` });
  await box.drain();
  expect(box.filesHolding('7.7.7-beta.41')).toEqual([]);
  expect(await list()).toMatchObject([{ id, status: 'rejected', steps: [] }]);
  await add(release('1.5.0'));
  expect(await list()).toMatchObject([{ id, status: 'rejected', steps: RELEASE_STEPS }]);
});

describe('with an LLM', () => {
  const answer = (steps: string[], more = {}): LlmReply => ({
    answer: {
      isProcedure: true,
      reason: '',
      name: 'Ship It',
      title: 'Ship a version',
      description: 'Tests, tags and publishes the package. Use when the user wants a release.',
      steps: steps.map((step) => ({ step, instruction: 'Take care.' })),
      doneWhen: ['The registry has the version.'],
      ...more,
    },
  });

  async function scripted(...replies: LlmReply[]) {
    const server = await startLlmServer(replies);
    box.configure({ llm: server.settings });
    onTestFinished(() => {
      box.configure({});
      return server.close();
    });
    return { ...(await project()), calls: server.calls };
  }

  test('it words the mined steps, and is asked once', async () => {
    const { directory, list, calls } = await scripted(answer(RELEASE_STEPS));
    expect(await box.request('workflows', { directory, mine: 'if-free' })).toEqual([]);
    const [[workflow]] = await Promise.all([list(), list()]);
    expect(workflow).toMatchObject({ title: 'Ship a version', namedBy: 'llm', steps: RELEASE_STEPS });
    expect(workflow.skill).toMatch(/name: ship-it\n[\s\S]*1\. Run `npm test`\. Take care\.[\s\S]*- The registry has/);
    expect(calls).toHaveLength(1);
  });

  test.each([
    ['drops a step', answer(RELEASE_STEPS.slice(1)), 'rejected', /6 steps for 7/],
    ['reorders the steps', answer(RELEASE_STEPS.toReversed()), 'rejected', /moved step 1/],
    ['describes it badly', answer(RELEASE_STEPS, { description: 'Ships.' }), 'rejected', /too short/],
    ['sees no procedure', answer([], { isProcedure: false, reason: 'mere chance' }), 'declined', /mere chance/],
  ])(
    'when it %s, nothing is proposed, the log says why and it is not asked again',
    async (_, reply, result, reason) => {
      const { list, log, calls } = await scripted(reply);
      expect([await list(), await list()]).toEqual([[], []]);
      expect(await log()).toContainEqual(expect.objectContaining({ result, reason: expect.stringMatching(reason) }));
      expect(calls).toHaveLength(1);
    },
  );

  test('when it fails, the name comes from the commands', async () => {
    const { list } = await scripted({ status: 400 });
    expect(await list()).toMatchObject([{ namedBy: 'local', steps: RELEASE_STEPS }]);
  });

  test('Ctrl-C stops the mining and queues nothing', async () => {
    const { directory, list, log, calls } = await scripted('hang', answer(RELEASE_STEPS));
    const listing = box.spawn(['workflows'], { cwd: directory });
    await expect.poll(() => calls.length, EVENTUALLY).toBe(1);
    listing.kill('SIGINT');
    expect(await text(listing.stderr)).toContain('cancelled');
    expect(await log()).toEqual([]);
    expect(await list()).toMatchObject([{ namedBy: 'llm' }]);
  });
});
