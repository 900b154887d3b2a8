import { expect, it } from 'vitest';
import { type Sandbox, sandbox } from '../../support/sandbox.ts';

const CANARY = 'quokkafjord';
const DAY_MS = 86_400_000;
const START = Date.now() - 3 * DAY_MS;

/** Three turns, of which the second is full of the canary and the third merely agrees to it. */
function history(box: Sandbox, agentSessionId = 'old') {
  const failing = {
    name: 'bash',
    command: 'npm test',
    output: `TypeError: ${CANARY} is not a function\nTests: 1 failed`,
    exitCode: 1,
  };
  const exchanges = [
    { userText: 'Tidy the changelog', assistantText: 'Tidied the changelog.', calls: [] },
    {
      userText: `Which queue should we use for billing? Never use ${CANARY} in this repo.`,
      assistantText: `We will use ${CANARY}mq rather than Kafka for billing because it is smaller. Shall I add the ${CANARY}mq client now?`,
      calls: [
        failing,
        { name: 'edit', path: `src/${CANARY}.ts`, oldText: 'a', newText: CANARY },
        { ...failing, output: 'Tests: 1 passed', exitCode: 0 },
      ],
    },
    { userText: 'Yes, do that', assistantText: 'Added the client.', calls: [] },
  ];
  return exchanges.flatMap(({ userText, assistantText, calls }, n) => {
    const at = (step: number) => ({ ...box.session(agentSessionId), tsMs: START + n * 60_000 + step * 1000 });
    return [
      { type: 'prompt', ...at(0), turnKey: `k${n}`, text: userText },
      ...calls.map((call, step) => ({ type: 'tool', ...at(step + 1), call: { ...call, id: `c${n}${step}` } })),
      { type: 'stop', ...at(9), assistantText },
      { type: 'turn', ...at(0), turnKey: `k${n}`, userText, assistantText },
    ] as never[];
  });
}

const turnsOf = async (box: Sandbox) => (await box.capsules()).filter(({ source }) => source === 'turn');

async function expectGone(box: Sandbox) {
  await box.drain();
  expect(box.filesHolding(CANARY)).toEqual([]);
  const hits = await box.request('query', { directory: box.project, text: `${CANARY} billing queue`, rerank: false });
  expect(JSON.stringify(hits.map(({ why: _, ...capsule }) => capsule))).not.toContain(CANARY);
}

it('erases a turn from every file, with the notes that quoted it, and a re-import does not bring it back', async () => {
  const box = sandbox();
  await box.request('importEvents', { events: history(box) });
  const [, doomed] = await turnsOf(box);
  await box.warm();
  const { note } = await box.request('startSession', box.session('new'));
  expect(note).toContain(CANARY);
  await box.request('checkTurn', { ...box.session('new'), text: 'Should we use Kafka for the billing queue?' });
  await box.drain();

  expect(await box.json('forget', doomed.id.slice(0, 8))).toMatchObject({ matched: 1 });
  await expectGone(box);
  await box.stop();
  expect(await box.request('importEvents', { events: history(box) })).toMatchObject({ turns: 0, toolCalls: 0 });
  await expectGone(box);
  expect((await turnsOf(box)).map(({ turnKey }) => turnKey)).toEqual(['k0', 'k2']);
});

it('erases a turn of a client that reports only turns, and leaves its neighbours whole', async () => {
  const box = sandbox({ models: false });
  for (const word of ['before', CANARY, 'after']) {
    const toolCalls = [{ name: 'bash', command: `echo ${word}-call` }];
    await box.request('recordTurn', { ...box.session('s'), userText: `Say ${word}`, assistantText: word, toolCalls });
  }
  await box.request('forget', { ids: [(await turnsOf(box))[1].id] });
  await expectGone(box);
  for (const kept of ['before-call', 'after-call'])
    expect(box.filesHolding(kept)).toContainEqual(expect.stringContaining('journal'));
});

it.each([
  ['a session', ['--session', 'old'], 1],
  ['a workspace', ['--workspace'], 0],
])('erases %s and says how much matched', async (_, args, left) => {
  const box = sandbox({ models: false });
  await box.request('importEvents', { events: history(box) });
  await box.request('recordTurn', { ...box.session('other'), userText: 'Bump the version', assistantText: 'Bumped.' });
  expect((await box.cli(['forget', ...args])).stdout).toMatch(
    /^To erase: session.*\nErased \d+ capsules and \d sessions?\.\n$/s,
  );
  await box.request('importEvents', { events: history(box) });
  await expectGone(box);
  expect(await turnsOf(box)).toHaveLength(left);
});

it('says so when nothing matches, and refuses to guess what to forget', async () => {
  const box = sandbox({ models: false });
  expect((await box.cli(['forget', 'feedfacefeedface'])).stdout).toContain('0 capsules matched');
  expect((await box.cli(['forget'])).code).toBe(2);
});

it('erases a rule by its id, with the brief that quoted it', async () => {
  const box = sandbox({ models: false });
  const { id } = await box.json('rules', 'add', `never deploy to ${CANARY}`);
  expect((await box.request('startSession', box.session('new'))).note).toContain(CANARY);
  expect((await box.cli(['forget', id.slice(0, 8)])).stdout).toContain('1 rule');
  await expectGone(box);
});

it('finds a rule from another folder, unless several projects have it', async () => {
  const box = sandbox({ models: false });
  const add = (name: string) => box.request('addRule', { directory: box.repository(name), text: 'Never use yarn' });
  const [first, second] = [await add('first'), await add('second')];
  const forget = (workspaceId?: string) => box.request('forget', { ids: [first.id], workspaceId });
  await expect(forget()).rejects.toThrow(`--in ${second.workspaceId}`);
  expect(await forget(first.workspaceId)).toMatchObject({ rules: 1 });
  expect(await forget(first.workspaceId)).toMatchObject({ rules: 0 });
  expect(await forget()).toMatchObject({ rules: 1 });
});

it('names what would go and erases nothing on a dry run', async () => {
  const box = sandbox({ models: false });
  await box.request('importEvents', { events: history(box) });
  const { stdout } = await box.cli(['forget', (await turnsOf(box))[1].id, '--dry-run']);
  expect(stdout).toMatch(/To erase: capsule \(1\)\n.*Which queue/);
  expect(stdout).toMatch(/To erase: known error \(1\)\n.*quokkafjord\.ts/);
  expect(await turnsOf(box)).toHaveLength(3);
});

it('keeps a rule that the user confirmed when the turn that stated it goes', async () => {
  const box = sandbox({ models: false });
  await box.request('recordTurn', {
    ...box.session('s'),
    userText: 'From now on always use pnpm.',
    assistantText: 'OK.',
  });
  const [turn] = await turnsOf(box);
  const [{ id }] = await box.json('rules');
  await box.json('rules', 'confirm', id);
  await box.json('forget', turn.id);
  expect(await box.json('rules')).toMatchObject([{ id, confirmed: true }]);
});

it("leaves another agent's session of the same id, and does not guess which is meant", async () => {
  const box = sandbox({ models: false });
  for (const agent of ['claude', 'codex'])
    await box.request('recordTurn', {
      ...box.session('default', agent),
      userText: `Ask ${agent}`,
      assistantText: 'OK.',
    });
  expect(await box.cli(['forget', '--session', 'default'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--agent codex'),
  });
  await box.json('forget', '--session', 'default', '--agent', 'claude');
  expect(await turnsOf(box)).toMatchObject([{ agentKind: 'codex' }]);
});

it('erases a later note of the session that listed an attempt of the forgotten turn', async () => {
  const box = sandbox({ models: false });
  const failing = {
    name: 'bash',
    command: 'npm test',
    output: 'TypeError: cart.total is not a function\nTests: 1 failed',
    exitCode: 1,
  };
  let sourceTsMs = START;
  const at = () => ({ ...box.session('s'), sourceTsMs: sourceTsMs++ });
  let note = null;
  for (const [n, newText] of [CANARY, 'second', 'third'].entries()) {
    const turn = { turnKey: `k${n}`, userText: n ? 'try again' : 'Fix the cart' };
    await box.request('checkTurn', { ...at(), turnKey: turn.turnKey, text: turn.userText });
    await box.request('recordTool', { ...at(), call: { name: 'edit', path: 'cart.ts', oldText: 'a', newText } });
    ({ note } = await box.request('recordTool', { ...at(), call: failing }));
    await box.request('recordTurn', { ...at(), ...turn, assistantText: 'It fails.' });
  }
  expect(note).toContain(CANARY);
  await box.json('forget', (await turnsOf(box))[0].id);
  await expectGone(box);
});

it('refuses a forgotten prompt from a fork that gave it another id', async () => {
  const box = sandbox({ models: false });
  await box.request('importEvents', { events: history(box) });
  await box.json('forget', '--session', 'old');
  const copies = history(box, 'fork').map((event) => ({ ...event, turnKey: event.turnKey && `new-${event.turnKey}` }));
  await box.request('importEvents', { events: copies });
  await expectGone(box);
});

it("offers a session's whole id for its start, and erases nothing", async () => {
  const box = sandbox({ models: false });
  await box.request('importEvents', { events: history(box, 'session-10') });
  expect((await box.cli(['forget', '--session', 'session-1'])).stdout).toMatch(/^0 capsules.* session-10\.\n$/);
  expect(await turnsOf(box)).toHaveLength(3);
});

it('merges two workspaces into one that both folders reach', async () => {
  const box = sandbox({ models: false });
  const elsewhere = box.repository('elsewhere');
  await box.request('importEvents', { events: history(box) });
  await box.request('recordTurn', {
    ...box.session('s'),
    directory: elsewhere,
    userText: 'Bump the version',
    assistantText: 'Bumped.',
  });
  const before = await turnsOf(box);
  const { workspaceId: into } = before.at(-1);
  await box.json('workspaces', 'merge', before[0].workspaceId, into);

  expect((await turnsOf(box)).map(({ id, workspaceId }) => [id, workspaceId])).toEqual(
    before.map(({ id }) => [id, into]),
  );
  expect(await box.request('importEvents', { events: history(box) })).toMatchObject({ turns: 0, workspaceIds: [into] });
  expect(await box.request('query', { directory: elsewhere, text: 'changelog' })).toContainEqual(
    expect.objectContaining({ turnKey: 'k0' }),
  );
});

it('exports JSON lines and Markdown in which stored text stays text', async () => {
  const box = sandbox({ models: false });
  await box.request('recordTurn', {
    ...box.session('s'),
    userText: 'Explain <script>x</script>',
    assistantText: '# Not a heading\n\x1b[31mred',
  });
  await box.drain();
  expect(JSON.parse((await box.cli(['export'])).stdout)).toMatchObject({ userText: 'Explain <script>x</script>' });
  const { stdout } = await box.cli(['export', '--format', 'markdown']);
  expect(stdout).toContain('\n    # Not a heading\n    red');
  expect(stdout).not.toMatch(/^-.*[^\\]<script>/m);
});
