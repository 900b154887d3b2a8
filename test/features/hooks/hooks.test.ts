import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { spooledFiles } from '../../../src/base/spool.ts';
import type { Capsule } from '../../../src/protocol/capsule.ts';
import type { AgentName, Delivery } from '../../../src/protocol/hooks.ts';
import { Workspaces } from '../../../src/store/workspaces.ts';
import { sharedSandbox } from '../../support/sandbox.ts';

const box = sharedSandbox({ models: false });

/** A new session of an agent, in a repository of its own. */
function session(agent: AgentName) {
  const id = randomUUID();
  const cwd = box.repository(id);
  const transcript = box.write(join(box.root, `${id}.jsonl`), '');
  const base = (): object =>
    agent === 'copilot'
      ? { sessionId: id, cwd, timestamp: Date.now(), transcriptPath: transcript }
      : { session_id: id, cwd, transcript_path: transcript };
  const delivery = (event: string, details = {}): Delivery => ({
    id: randomUUID(),
    agent,
    event,
    tsMs: Date.now(),
    payload: { ...base(), ...details },
  });
  return {
    id,
    cwd,
    delivery,
    send: async (event: string, details = {}) => (await box.request('hook', delivery(event, details))).replies,
    append: (...rows: object[]) => appendFileSync(transcript, rows.map((row) => `${JSON.stringify(row)}\n`).join('')),
    events: () =>
      new Workspaces(box.home.workspaces)
        .all()
        .flatMap(({ journal }) => [...journal.read({ agentKind: agent, agentSessionId: id })]),
    async turns(): Promise<Capsule[]> {
      await box.drain();
      const capsules = await box.request('export', { directory: cwd });
      return capsules.filter(({ source }) => source === 'turn');
    },
  };
}

const spool = (delivery: Delivery) =>
  box.write(join(box.home.spool, `${delivery.tsMs}-${delivery.id}.json`), JSON.stringify(delivery));
const ago = (ms: number) => new Date(Date.now() - ms).toISOString();
const FAILING = 'TypeError: cart.total is not a function\nTests: 1 failed, 1 total';
const bash = (command: string, text: string) => ({
  toolName: 'bash',
  toolArgs: { command },
  toolResult: { resultType: 'success', textResultForLlm: text },
});
const batch = (...calls: [name: string, input: object, response: string][]) => ({
  tool_calls: calls.map(([tool_name, tool_input, tool_response]) => ({
    tool_name,
    tool_input,
    tool_response,
    tool_use_id: randomUUID(),
  })),
});

describe('Claude Code', () => {
  const rows = (
    { id, cwd }: { id: string; cwd: string },
    promptId: string,
    text: string,
    reply: string,
    ageMs = 5000,
  ) => {
    const shared = { sessionId: id, cwd, timestamp: ago(ageMs) };
    const usage = { input_tokens: 70, output_tokens: 7 };
    const message = { id: `m${promptId}`, role: 'assistant', usage, content: [{ type: 'text', text: reply }] };
    return [
      { ...shared, type: 'user', uuid: `u${promptId}`, promptId, message: { role: 'user', content: text } },
      { ...shared, type: 'assistant', uuid: `a${promptId}`, message },
    ];
  };

  test('a turn gains its usage from a transcript that is written late, and turns the hooks never saw stay out', async () => {
    const claude = session('claude');
    claude.append(...rows(claude, 'p0', 'Said before the fork', 'Noted.', 60_000));
    await claude.send('UserPromptSubmit', { prompt: 'Add a cart', prompt_id: 'p1' });
    const [prompt = {}, reply = {}] = rows(claude, 'p1', 'Add a cart', 'Added it.');
    claude.append(prompt);
    await claude.send('Stop', { last_assistant_message: 'Added it.' });
    claude.append(reply);
    await claude.send('SessionEnd');
    expect(await claude.turns()).toMatchObject([
      { assistantText: 'Added it.', usage: { tokensInput: 70 }, sourcePointer: expect.stringMatching(/#turn=up1$/) },
    ]);
  });

  test('a transcript that never catches up does not replace the later reply', async () => {
    const claude = session('claude');
    await claude.send('UserPromptSubmit', { prompt: 'Add a cart', prompt_id: 'p1' });
    claude.append(...rows(claude, 'p1', 'Add a cart', 'Done.'));
    await claude.send('Stop', { last_assistant_message: 'One test still fails.' });
    expect(await claude.turns()).toMatchObject([{ assistantText: 'One test still fails.' }]);
  });

  test('turns with no stop are closed at the next prompt and at the end, in the folder where the session began', async () => {
    const claude = session('claude');
    await claude.send('UserPromptSubmit', { prompt: 'Add a cart', prompt_id: 'p1' });
    await claude.send('PostToolBatch', batch(['Bash', { command: 'ls' }, 'a']));
    await box.stop();
    await claude.send('UserPromptSubmit', { prompt: 'No, a basket', prompt_id: 'p2', cwd: box.project });
    await claude.send('SessionEnd', { cwd: box.project });
    expect(await claude.turns()).toMatchObject([
      { userText: 'Add a cart', interrupted: true },
      { userText: 'No, a basket', interrupted: true },
    ]);
  });

  test('a batch shows which calls failed or never ran', async () => {
    const claude = session('claude');
    const calls = batch(
      [
        'Edit',
        { file_path: 'a.js', old_string: 'x', new_string: 'y' },
        '<tool_use_error>String not found</tool_use_error>',
      ],
      ['Read', { file_path: 'b.js' }, 'File does not exist. Note: your current working directory is /x.'],
      ['Bash', { command: 'npm test' }, 'Permission to use Bash with command npm test has been denied.'],
      ['Bash', { command: 'npm test' }, `Exit code 1\n${FAILING}`],
      ['Read', { file_path: 'c.txt' }, '1\tFile does not exist, it says, and this requires approval'],
      ['Bash', { command: 'cat rules.txt' }, 'Each release requires approval'],
    );
    await claude.send('PostToolBatch', calls);
    const recorded = claude.events().flatMap((event) => (event.type === 'tool' ? event.call : []));
    expect(recorded.map(({ isError }) => isError)).toEqual([true, true, true, true, false, false]);
    expect(recorded.map(({ check }) => check?.passed).slice(2, 4)).toEqual([undefined, false]);
  });

  test("a project's hooks run by Copilot record nothing, since its own hooks do", async () => {
    const claude = session('claude');
    await claude.send('UserPromptSubmit', { prompt: 'Add a cart', timestamp: ago(0), transcript_path: undefined });
    expect(claude.events()).toEqual([]);
  });

  test('a note that comes back as a prompt, however often, causes no further work', async () => {
    const claude = session('claude');
    await claude.send('UserPromptSubmit', { prompt: 'Add a cart', prompt_id: 'p1' });
    await claude.send('PostToolBatch', batch(['Bash', { command: 'npm test' }, `Exit code 1\n${FAILING}`]));
    const claim = { last_assistant_message: 'All tests pass.' };
    const [{ reason }] = (await claude.send('Stop', claim)) as [{ reason: string }];
    for (let round = 0; round < 5; round++) {
      expect(await claude.send('UserPromptSubmit', { prompt: reason, prompt_id: `again${round}` })).toEqual([]);
      expect(await claude.send('Stop', claim)).toEqual([]);
    }
    expect(await claude.turns()).toMatchObject([{ userText: 'Add a cart' }]);
  });
});

describe('Copilot', () => {
  const row = (type: string, data: object, timestamp: string) => ({ type, data, id: randomUUID(), timestamp });

  test('a false claim is sent back although the reply is written only after the hook began', async () => {
    const copilot = session('copilot');
    await copilot.send('userPromptSubmitted', { prompt: 'Fix the cart' });
    await copilot.send('postToolUse', bash('npm test', `${FAILING}\n<shellId: 0 completed with exit code 1>`));
    copilot.append(row('assistant.message', { content: 'An earlier reply.' }, ago(9000)));
    const stop = copilot.delivery('agentStop');
    const answer = box.request('hook', { ...stop, deadlineMs: Date.now() + 60_000 });
    await box.request('status', {});
    copilot.append(row('assistant.message', { content: 'All tests pass.' }, ago(5000)), row('hook.start', {}, ago(0)));
    expect((await answer).replies).toEqual([{ decision: 'block', reason: expect.stringContaining('npm test') }]);
  });

  test('an ordinary stop does not wait for its reply', async () => {
    const copilot = session('copilot');
    await copilot.send('userPromptSubmitted', { prompt: 'What is a cart?' });
    const answer = await box.request('hook', { ...copilot.delivery('agentStop'), deadlineMs: Date.now() + 86_400_000 });
    expect(answer.replies).toEqual([]);
  });

  test('a hook installed twice, or both answered and spooled, counts once, and a repeated call counts again', async () => {
    const copilot = session('copilot');
    const call = copilot.delivery('postToolUse', { ...bash('ls', 'a'), timestamp: 1 });
    await Promise.all([box.request('hook', call), box.request('hook', { ...call, id: 'other install' })]);
    spool(call);
    await copilot.send('postToolUse', { ...bash('ls', 'a'), timestamp: 2 });
    expect(copilot.events().filter(({ type }) => type === 'tool')).toHaveLength(2);
    expect(spooledFiles(box.home)).toEqual([]);
  });

  test('the brief after a compaction goes with the next tool result, once', async () => {
    const copilot = session('copilot');
    await box.cli(['rules', 'add', 'Never commit to master'], { cwd: copilot.cwd });
    expect(await copilot.send('preCompact')).toEqual([]);
    const brief = { additionalContext: expect.stringContaining('Never commit to master') };
    expect(await copilot.send('postToolUse', bash('ls', 'a'))).toEqual([brief]);
    expect(await copilot.send('postToolUse', bash('pwd', '/'))).toEqual([]);
  });
});

describe('the spool', () => {
  test('is replayed in order before a later hook, past a file that holds no event', async () => {
    const gemini = session('gemini');
    box.write(join(box.home.spool, '1-torn.json'), '{"id":');
    spool({ ...gemini.delivery('AfterTool', { tool_name: 'glob', tool_response: {} }), tsMs: Date.now() - 100_000 });
    spool({ ...gemini.delivery('BeforeAgent', { prompt: 'Add a cart' }), tsMs: Date.now() - 200_000 });
    await gemini.send('AfterAgent', { prompt_response: 'Added.' });
    expect(gemini.events().map(({ type, live }) => [type, live])).toEqual([
      ['prompt', undefined],
      ['tool', undefined],
      ['stop', true],
      ['turn', true],
    ]);
    expect(spooledFiles(box.home)).toEqual([]);
  });

  test.each(['never came', 'came too late'])('lets the next prompt bring a brief whose answer %s', async (how) => {
    const claude = session('claude');
    await box.cli(['rules', 'add', 'Never commit to master'], { cwd: claude.cwd });
    const start = claude.delivery('SessionStart');
    if (how === 'came too late') await box.request('hook', start);
    spool(start);
    const hookSpecificOutput = { additionalContext: expect.stringContaining('Never commit to master') };
    expect(await claude.send('UserPromptSubmit', { prompt: 'Hello' })).toMatchObject([{ hookSpecificOutput }]);
    expect(await claude.send('UserPromptSubmit', { prompt: 'Add a cart' })).toEqual([]);
  });

  test('keeps nothing from an excluded folder', async () => {
    const codex = session('codex');
    box.configure({ exclude: [codex.cwd] });
    spool(codex.delivery('UserPromptSubmit', { prompt: 'The merger is confidential' }));
    await box.drain();
    expect([...box.filesHolding('merger'), ...box.filesHolding(codex.id)]).toEqual([join(box.home.config)]);
  });
});

test('a stop whose shim has given up is stored, and its note does not count as given', async () => {
  const claude = session('claude');
  await claude.send('UserPromptSubmit', { prompt: 'Add a cart', prompt_id: 'p1' });
  await claude.send('PostToolBatch', batch(['Bash', { command: 'npm test' }, `Exit code 1\n${FAILING}`]));
  const stop = claude.delivery('Stop', { last_assistant_message: 'All tests pass.' });
  expect((await box.request('hook', { ...stop, deadlineMs: Date.now() - 1 })).replies).toEqual([]);
  expect(claude.events().filter(({ type }) => type === 'note')).toMatchObject([{ delivered: false }]);
});

describe('a note that missed its hook', () => {
  const delivered = async ({ id, cwd, events }: ReturnType<typeof session>) => {
    await box.drain();
    const logged = (await box.request('notes', { directory: cwd, agentSessionId: id })).map((note) => note.delivered);
    expect(events().flatMap((event) => (event.type === 'note' ? event.delivered : []))).toEqual(logged.reverse());
    return logged;
  };

  test('at a stop is not logged as delivered, and is raised at the next prompt', async () => {
    const claude = session('claude');
    const row = { sessionId: claude.id, cwd: claude.cwd, timestamp: ago(2000) };
    await claude.send('UserPromptSubmit', { prompt: 'Add a cart', prompt_id: 'p1' });
    await claude.send('PostToolBatch', batch(['Bash', { command: 'npm test' }, `Exit code 1\n${FAILING}`]));
    claude.append(
      { ...row, type: 'user', uuid: 'u', promptId: 'p1', message: { role: 'user', content: 'Add a cart' } },
      { ...row, type: 'assistant', uuid: 'a', message: { content: [{ type: 'text', text: 'All tests pass.' }] } },
    );
    const stop = claude.delivery('Stop', { last_assistant_message: 'All tests pass.' });
    await box.request('hook', stop);
    spool(stop);
    expect(await delivered(claude)).toEqual([false]);
    const next = await claude.send('UserPromptSubmit', { prompt: 'Go on', prompt_id: 'p2' });
    expect(JSON.stringify(next)).toContain('npm test');
    expect(await delivered(claude)).toEqual([false, true]);
  });

  test.each([
    ['is given by the next daemon', false],
    ['is never given once its source is forgotten', true],
  ])('%s', async (_, isForgotten) => {
    const claude = session('claude');
    const { id } = await box.request('addRule', { directory: claude.cwd, text: 'Never deploy on Fridays' });
    spool(claude.delivery('SessionStart'));
    expect(await delivered(claude)).toEqual([false]);
    if (isForgotten) await box.request('forget', { directory: claude.cwd, ids: [id] });
    await box.kill();
    const next = JSON.stringify(await claude.send('UserPromptSubmit', { prompt: 'Hello' }));
    expect(next.includes('Fridays')).toBe(!isForgotten);
  });

  test('at the start counts as delivered once a later hook has carried it', async () => {
    const claude = session('claude');
    await box.request('addRule', { directory: claude.cwd, text: 'Never commit to master' });
    spool(claude.delivery('SessionStart'));
    expect(await delivered(claude)).toEqual([false]);
    await claude.send('UserPromptSubmit', { prompt: 'Hello' });
    expect(await delivered(claude)).toEqual([true]);
  });
});

test('each spooled stop keeps its own reply', async () => {
  const claude = session('claude');
  for (const job of ['first', 'second', 'third']) {
    await claude.send('UserPromptSubmit', { prompt: `Do the ${job} job`, prompt_id: job });
    const stop = claude.delivery('Stop', { last_assistant_message: `Did the ${job}.` });
    await (job === 'first' ? box.request('hook', stop) : spool(stop));
  }
  const replies = (await claude.turns()).map(({ assistantText }) => assistantText);
  expect(replies).toEqual(['Did the first.', 'Did the second.', 'Did the third.']);
});

test("a failed MCP call is known by the transcript's flag, or else by its wording", async () => {
  const claude = session('claude');
  const calls = batch(
    ['mcp__db__a', {}, 'No such table'],
    ['mcp__db__b', {}, 'MCP error -32602: no'],
    ['mcp__db__c', {}, '3 rows'],
  );
  claude.append({ message: { content: [{ tool_use_id: calls.tool_calls[0]?.tool_use_id, is_error: true }] } });
  await claude.send('PostToolBatch', calls);
  expect(claude.events().map((event) => event.type === 'tool' && event.call.failed)).toEqual([true, true, false]);
});

test('a payload without its session, or an unknown event, is refused by name', async () => {
  const claude = session('claude');
  await expect(claude.send('Stop', { session_id: 7 })).rejects.toMatchObject({
    code: -32602,
    message: expect.stringContaining('session_id'),
  });
  await expect(claude.send('constructor')).rejects.toThrow('no hook "constructor"');
});
