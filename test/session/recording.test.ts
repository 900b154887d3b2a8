import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { sharedSandbox } from '../support/sandbox.ts';
import { SECRETS } from '../support/secrets.ts';

const box = sharedSandbox({ models: false });
const capsulesOf = async (session: string) =>
  (await box.capsules()).filter(({ source, agentSessionId }) => source === 'turn' && agentSessionId === session);
const test = { name: 'bash', command: 'npm test', output: '1 failed', exitCode: 1 };
const edit = {
  name: 'edit',
  kind: 'edit',
  path: join(box.project, 'src/cart.ts'),
  oldText: 'a',
  newText: 'b',
} as const;

describe('recordTurn', () => {
  it('makes a capsule that carries what the turn came with', async () => {
    const usage = { modelId: 'scripted', tokensInput: 10, tokensOutput: 3 };
    const given = { usage, groundingNote: 'Checked against the schema.', sourcePointer: 'app://turn/1' };
    await box.request('recordTurn', {
      ...box.session('whole'),
      sourceTsMs: 1000,
      userText: 'Which store?',
      assistantText: 'We will use SQLite because it needs no server.',
    });
    await box.request('recordTurn', {
      ...box.session('whole'),
      ...given,
      sourceTsMs: 2000,
      userText: 'Fix the cart and commit',
      assistantText: 'Fixed the total.',
      touchedPaths: ['docs/cart.md'],
      toolCalls: [
        edit,
        { name: 'cargo build', output: 'succeeded' },
        { name: 'bash', command: 'git commit -am fix', output: '[main 1a2b3c4] fix' },
      ],
    });
    expect((await capsulesOf('whole'))[1]).toMatchObject({
      ...given,
      tsMs: 2000,
      source: 'turn',
      agentKind: 'claude',
      touchedPaths: ['src/cart.ts', 'docs/cart.md'],
      toolOutcomes: [{ command: 'cargo build', ok: true }, { ok: true }],
      branch: 'main',
      headSha: box.git(['rev-parse', 'HEAD']),
      commitSha: '1a2b3c4',
      previousDecision: expect.stringContaining('SQLite'),
    });
  });

  it('revises the one capsule for a repeated key, and counts a repeated call once', async () => {
    const turn = {
      ...box.session('revised'),
      turnKey: 'k',
      userText: 'Fix it',
      toolCalls: [{ ...test, id: 'c1' }, edit],
    };
    await box.request('recordTurn', { ...turn, assistantText: 'Done.' });
    const [first] = await capsulesOf('revised');
    await box.stop();
    await box.request('recordTurn', { ...turn, assistantText: 'One test still fails.' });
    expect(await capsulesOf('revised')).toMatchObject([
      { id: first.id, assistantText: 'One test still fails.', toolOutcomes: [{ ok: false }] },
    ]);
  });

  it('keeps turns with one prompt and no key apart', async () => {
    for (const assistantText of ['Step one.', 'Step two.'])
      await box.request('recordTurn', { ...box.session('keyless'), userText: 'continue', assistantText });
    expect(await capsulesOf('keyless')).toHaveLength(2);
  });

  it.each([
    ['with both texts empty', ' ', ''],
    ['that a machine prompted', '<task-notification>done</task-notification>', 'Noted.'],
    ["that Waymark's own note prompted", '[waymark] `npm test` still fails.', 'Noted.'],
  ])('acknowledges and skips a turn %s', async (_, userText, assistantText) => {
    expect(await box.request('recordTurn', { ...box.session('skipped'), userText, assistantText })).toEqual({
      ok: true,
    });
    expect(await capsulesOf('skipped')).toEqual([]);
  });

  it('keeps the head and the tail of a long text', async () => {
    await box.request('recordTurn', {
      ...box.session('long'),
      userText: `first ${'😀 '.repeat(500_000)}last`,
      assistantText: 'Read.',
    });
    const [{ userText }] = await capsulesOf('long');
    expect([userText.slice(0, 5), userText.slice(-4), userText.length <= 8000]).toEqual(['first', 'last', true]);
  });

  it("goes to the agent's last session when none is named", async () => {
    await box.request('startSession', box.session('named', 'other-agent'));
    await box.stop();
    await box.request('recordTurn', {
      directory: box.project,
      agentKind: 'other-agent',
      userText: 'Hello',
      assistantText: 'Hello.',
    });
    expect(await capsulesOf('named')).toHaveLength(1);
  });
});

describe('a turn that never stopped', () => {
  it('is closed at the next prompt and at the end of the session', async () => {
    const session = box.session('open');
    await box.request('checkTurn', { ...session, text: 'Fix the cart' });
    await box.request('recordTool', { ...session, call: edit });
    await box.request('checkTurn', { ...session, text: 'No, the checkout' });
    await box.request('endSession', session);
    expect(await capsulesOf('open')).toMatchObject([
      { userText: 'Fix the cart', interrupted: true, touchedPaths: ['src/cart.ts'] },
      { userText: 'No, the checkout', touchedPaths: [] },
    ]);
  });

  it('is not doubled when the client reports it after all', async () => {
    const session = box.session('tardy');
    await box.request('checkTurn', { ...session, text: 'Fix the cart' });
    await box.request('recordTool', { ...session, call: test });
    await box.request('checkTurn', { ...session, text: 'Next' });
    await box.drain();
    await box.request('recordTurn', {
      ...session,
      turnKey: 'k',
      userText: 'Fix the cart',
      assistantText: 'Tried.',
      toolCalls: [test],
    });
    expect(await capsulesOf('tardy')).toMatchObject([
      { turnKey: 'k', assistantText: 'Tried.', toolOutcomes: [{ ok: false }] },
    ]);
  });
});

describe('history', () => {
  const transcript = (session: string) =>
    [
      { type: 'prompt', tsMs: 990, turnKey: 'k', text: 'Run the tests' },
      { type: 'tool', tsMs: 1090, call: { ...test, id: 'c1' } },
      { type: 'tool', tsMs: 1190, call: { ...test, id: 'c2' } },
      { type: 'request', tsMs: 1290, id: 'm1', usage: { tokensOutput: 5 } },
      { type: 'stop', tsMs: 1290, assistantText: 'One fails.' },
      {
        type: 'turn',
        tsMs: 990,
        turnKey: 'k',
        userText: 'Run the tests',
        assistantText: 'One fails.',
        usage: { tokensOutput: 5 },
      },
    ].map((event) => ({ ...box.session(session), ...event })) as never[];

  it('adds nothing the second time, even to a new daemon', async () => {
    expect(await box.request('importEvents', { events: [...transcript('twice'), { type: 'odd' }] })).toMatchObject({
      sessions: 1,
      turns: 1,
      toolCalls: 2,
      skipped: 1,
    });
    const before = await box.request('workspaces', {}).then(([{ id }]) => join(box.home.workspaces, id, 'journal'));
    const sizes = () => readdirSync(before).map((name) => statSync(join(before, name)).size);
    const stored = sizes();
    await box.stop();
    expect(await box.request('importEvents', { events: transcript('twice') })).toMatchObject({
      sessions: 0,
      turns: 0,
      toolCalls: 0,
    });
    expect(sizes()).toEqual(stored);
  });

  it('is matched to what hooks without ids reported, and adds only what they missed', async () => {
    const session = box.session('twin');
    await box.request('checkTurn', { ...session, sourceTsMs: 1000, text: 'Run the tests' });
    await box.request('recordTool', { ...session, sourceTsMs: 1100, call: test });
    await box.request('checkStop', { ...session, sourceTsMs: 1300, assistantText: '' });
    await box.request('endSession', { ...session, sourceTsMs: 1400 });
    await box.drain();
    expect(await box.request('importEvents', { events: transcript('twin') })).toMatchObject({ turns: 0, toolCalls: 1 });
    expect(await capsulesOf('twin')).toMatchObject([
      { turnKey: 'k', assistantText: 'One fails.', toolOutcomes: [{}, {}], usage: { tokensOutput: 5 } },
    ]);
  });

  it('does not cut short a turn that the hooks saw end', async () => {
    const turn = { ...box.session('lagging'), turnKey: 'k', userText: 'Explain' };
    await box.request('recordTurn', { ...turn, assistantText: 'The whole answer.' });
    await box.request('importEvents', {
      events: [{ ...turn, type: 'turn', tsMs: 5, assistantText: 'The', interrupted: true }],
    });
    expect(await capsulesOf('lagging')).toMatchObject([{ assistantText: 'The whole answer.' }]);
  });
});

describe('privacy', () => {
  it('lets no secret reach any file', async () => {
    const session = box.session('secrets');
    const text = `${Object.values(SECRETS).join(' ')} password=hunter2hunter2 <private>my diary</private>`;
    const call = {
      name: 'bash',
      command: `echo ${text}`,
      output: `Error: ${text}`,
      exitCode: 1,
      oldText: text,
      newText: text,
    };
    await box.request('checkTurn', { ...session, text });
    await box.request('recordTool', { ...session, call });
    await box.request('checkStop', { ...session, assistantText: '[waymark] <private>\nmy diary</private>' });
    await box.request('checkStop', { ...session, assistantText: text });
    await box.request('recordTurn', {
      ...session,
      userText: text,
      assistantText: text,
      groundingNote: text,
      usage: { providerId: SECRETS.github, modelId: SECRETS.npm },
      touchedPaths: [text],
      toolCalls: [{ ...call, id: 'c' }],
    });
    expect(await capsulesOf('secrets')).toHaveLength(1);
    expect(
      [...Object.values(SECRETS), 'hunter2hunter2', 'my diary'].flatMap((secret) => box.filesHolding(secret)),
    ).toEqual([]);
  });

  it('keeps its files for their owner alone', async () => {
    await box.request('recordTurn', { ...box.session('modes'), userText: 'Hello', assistantText: 'Hello.' });
    await box.drain();
    await box.stop();
    const paths = readdirSync(box.home.workspaces, { recursive: true }).map((name) =>
      join(box.home.workspaces, `${name}`),
    );
    expect([...paths, join(box.home.logs, 'daemon.log')].filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  });

  it('records nothing in an excluded folder, even when the rest of the settings is faulty', async () => {
    const hidden = box.repository('hidden');
    box.configure({ exclude: [hidden], notes: { enabled: 'maybe' } });
    await box.request('recordTurn', {
      ...box.session('hidden'),
      directory: hidden,
      userText: 'Unseen words',
      assistantText: 'Yes.',
    });
    expect((await box.request('status', {})).problems).toContainEqual(expect.stringContaining('notes.enabled'));
    box.configure({});
    await box.drain();
    expect(box.filesHolding('Unseen words')).toEqual([]);
  });
});
