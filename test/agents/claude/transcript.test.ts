import { expect, test } from 'vitest';
import { ImportState } from '../../../src/agents/transcripts/reading.ts';
import type { AgentEvent } from '../../../src/protocol/events.ts';
import { eventsIn, fileOf, folderOf, only, PROJECT, START_MS, types } from '../transcripts/support.ts';
import { assistant, result, runs, says, session, user } from './entries.ts';

const read = (entries: object[]): Promise<AgentEvent[]> => eventsIn(fileOf(session(entries)));

test('a prompt and the work for it become one turn', async () => {
  const path = fileOf(
    session([
      user('Fix the cart total', { promptId: 'prompt-1' }),
      says('m1', 'Running the tests.'),
      runs('m1', 'call-1', 'npm test'),
      result('call-1', 'Exit code 1\n1 failing', true),
      says('m2', 'The total was a getter.'),
    ]),
  );
  const events = await eventsIn(path);
  expect(types(events)).toBe('prompt request tool request stop turn');
  expect(only('tool', events)).toMatchObject([
    { tsMs: START_MS + 3000, call: { id: 'call-1', command: 'npm test', output: '1 failing', exitCode: 1 } },
  ]);
  expect(only('stop', events)[0]?.assistantText).toBe('The total was a getter.');
  expect(events.at(-1)).toEqual({
    type: 'turn',
    endTsMs: only('stop', events)[0]?.tsMs,
    directory: PROJECT,
    agentKind: 'claude',
    agentSessionId: 'main',
    tsMs: START_MS,
    turnKey: 'prompt-1',
    branch: 'trunk',
    userText: 'Fix the cart total',
    assistantText: 'Running the tests.\n\nThe total was a getter.',
    sourcePointer: `claude+jsonl://${path}#turn=entry-0`,
    usage: {
      providerId: 'anthropic',
      modelId: 'claude-test',
      tokensInput: 200,
      tokensOutput: 20,
      tokensCacheRead: 2000,
    },
  });
});

test('usage counts once for each message, by its last entry, even across a result', async () => {
  const call = { type: 'tool_use', id: 'b', name: 'Read', input: {} };
  const events = await read([user('Look'), runs('m1', 'a', 'ls'), result('a', ''), assistant('m1', call, 70)]);
  expect(only('request', events).map(({ usage }) => usage.tokensOutput)).toEqual([70]);
  expect(only('turn', events)[0]?.usage).toMatchObject({ tokensInput: 100, tokensOutput: 70 });
});

test('a turn with hundreds of requests sums them all', async () => {
  const events = await read([user('Go'), ...Array.from({ length: 300 }, (_, n) => says(`m${n}`, 'Still going.'))]);
  expect(only('turn', events)[0]?.usage?.tokensOutput).toBe(3000);
});

test('work after a machine-written prompt stays with the human turn, which stops twice', async () => {
  const events = await read([
    user('Migrate the tables'),
    says('m1', 'Done.'),
    user('The tests still fail.', { isMeta: true }),
    runs('m2', 'a', 'npm test'),
    result('a', 'ok'),
    user('<task-notification>finished</task-notification>'),
    says('m3', 'Now it passes.'),
  ]);
  expect(only('stop', events).map((stop) => stop.assistantText)).toEqual(['Done.', 'Now it passes.']);
  expect(only('turn', events)).toMatchObject([{ assistantText: 'Done.\n\nNow it passes.' }]);
});

test('an interrupted turn has no stop, and its unanswered call is an error', async () => {
  const events = await read([
    user('Deploy'),
    runs('m1', 'a', 'make deploy'),
    says('m2', 'While that runs, I'),
    user('[Request interrupted by user]'),
    user('Never mind'),
  ]);
  expect(types(events)).toBe('prompt request request tool turn prompt turn');
  expect(only('tool', events)[0]?.call.isError).toBe(true);
  expect(only('turn', events)[0]?.interrupted).toBe(true);
});

test('a call that may still be running is left for a later import', async () => {
  const timestamp = new Date().toISOString();
  expect(only('tool', await read([user('Build'), { ...runs('m1', 'a', 'make'), timestamp }]))).toEqual([]);
});

test('an API error is not a reply', async () => {
  const error = { type: 'assistant', isApiErrorMessage: true, message: { content: 'API Error: 500' } };
  expect(await read([user('Hello'), error])).toMatchObject([{}, { assistantText: '', interrupted: true }]);
});

test('compaction starts the session again, and its summary is no prompt', async () => {
  const boundary = { type: 'system', subtype: 'compact_boundary' };
  const events = await read([user('Go'), says('m1', 'Done.'), boundary, user('So far…', { isCompactSummary: true })]);
  expect(types(events)).toBe('prompt request stop session-start turn');
});

test('prompts that share a prompt id, or whose ids were scrubbed, keep distinct keys', async () => {
  const scrubbed = { promptId: 'REDACTED', uuid: 'REDACTED' };
  const events = await read([
    user('One', { promptId: 'p' }),
    user('Two', { promptId: 'p' }),
    user('Again', scrubbed),
    user('Again', scrubbed),
  ]);
  const keys = only('turn', events).map((turn) => turn.turnKey);
  expect(keys.slice(0, 2)).toEqual(['p', 'entry-1']);
  expect(new Set(keys).size).toBe(4);
});

test('calls whose ids were scrubbed are joined to their results in order', async () => {
  const id = 'toolu_REDACTED';
  const events = await read([
    user('Go'),
    runs('m', id, 'pwd'),
    runs('m', id, 'id'),
    result(id, '/'),
    result(id, 'dev'),
  ]);
  const calls = only('tool', events).map(({ call }) => call);
  expect(calls.map(({ command, output }) => `${command} ${output}`)).toEqual(['pwd /', 'id dev']);
  expect(calls[0]?.id).not.toBe(calls[1]?.id);
});

test('a plan, the reason for a refusal and words typed meanwhile are part of the turn', async () => {
  const refusal =
    "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nKeep v1";
  const events = await read([
    user('Plan the API'),
    assistant('m1', { type: 'tool_use', id: 'a', name: 'ExitPlanMode', input: { plan: 'Drop v1.' } }),
    result('a', refusal, true),
    { type: 'attachment', attachment: { type: 'queued_command', prompt: 'and document it' } },
  ]);
  expect(only('turn', events)).toMatchObject([
    { userText: 'Plan the API\n\nKeep v1\n\nand document it', assistantText: 'Drop v1.' },
  ]);
});

test("a sub-agent's calls and requests are filed with its parent, and make no turn", async () => {
  const subagent = { isSidechain: true, agentId: 'scout', cwd: '/tmp/worktree' };
  const work = [user('Search', { uuid: 's0' }), runs('s', 'a', 'ls'), result('a', 'cart.ts'), says('t', 'Found.')];
  const folder = folderOf({ 'agent-scout.jsonl': session(work, subagent), 'main.jsonl': session([user('Find it')]) });
  const events = (await eventsIn(folder)).slice(2);
  expect(types(events)).toBe('request tool request');
  for (const event of events)
    expect(event).toMatchObject({ agentId: 'scout', agentSessionId: 'main', directory: PROJECT });
});

test('history that a fork copied counts once', async () => {
  const shared = [user('Choose a queue'), says('m1', 'SQS.')];
  const folder = folderOf({
    'a.jsonl': session(shared),
    'b.jsonl': session([...shared, user('Try Redis instead'), says('m2', 'Done.')], { sessionId: 'fork' }),
  });
  const events = await eventsIn(folder);
  expect(only('turn', events).map((turn) => turn.agentSessionId)).toEqual(['main', 'fork']);
  expect(only('request', events)).toHaveLength(2);
});

test('a fork read alone keeps the keys that the hooks gave, though it overwrote its prompt ids', async () => {
  const events = await read([
    user('Choose a queue', { promptId: 'second', turnPromptId: 'first' }),
    user('Go on', { promptId: 'second', turnPromptId: 'second' }),
  ]);
  expect(only('turn', events).map((turn) => turn.turnKey)).toEqual(['first', 'second']);
});

test('sessions that only share ids and times are not taken for forks', async () => {
  const work = [runs('m1', 'a', 'make'), result('a', 'ok')];
  const folder = folderOf({
    'a.jsonl': session([user('Build the app'), ...work]),
    'b.jsonl': session([user('Build the docs'), ...work], { sessionId: 'other' }),
  });
  expect(types(await eventsIn(folder))).toBe('prompt request tool turn prompt request tool turn');
});

test('a fork that names its original files the copied turns under it, even when read alone', async () => {
  const copied = user('Choose a queue', { forkedFrom: { sessionId: 'main' } });
  const events = await eventsIn(fileOf(session([copied, user('Go on')], { sessionId: 'fork' })));
  expect(only('turn', events).map((turn) => turn.agentSessionId)).toEqual(['main', 'fork']);
});

test('a session stays in the folder where it began', async () => {
  const events = await read([user('One'), user('Two', { cwd: '/etc' })]);
  expect(new Set(events.map((event) => event.directory))).toEqual(new Set([PROJECT]));
});

test.each([
  ['a chosen workspace', PROJECT, `${PROJECT}/src/cart.ts`, '/work/shop', '/work/shop'],
  ['a folder of another system', 'C:\\dev\\shop', 'C:\\dev\\shop\\src\\cart.ts', undefined, '/C:/dev/shop'],
])('paths follow a session into %s', async (_, cwd, file_path, workspace, directory) => {
  const edit = assistant('m1', { type: 'tool_use', id: 'a', name: 'Write', input: { file_path, content: '' } });
  const events = await eventsIn(fileOf(session([edit, result('a', 'ok')], { cwd })), new ImportState({ workspace }));
  expect(only('tool', events)).toMatchObject([{ directory, call: { path: 'src/cart.ts' } }]);
});
