import { expect, test } from 'vitest';
import { eventsIn, fileOf, folderOf, jsonl, only, PROJECT, rewoundIn, stamped, types } from '../transcripts/support.ts';

const meta = (id: string, more: object = {}): object => ({
  type: 'session_meta',
  payload: { id, cwd: PROJECT, ...more },
});
const event = (type: string, more: object = {}): object => ({ type: 'event_msg', payload: { type, ...more } });
const item = (type: string, more: object): object => ({ type: 'response_item', payload: { type, ...more } });
const message = (role: string, text: string): object => item('message', { role, content: [{ text }] });
const turnId = (name: string): string => name.padStart(36, '0');
const asks = (turn: string, text: string): object[] => [
  event('task_started', { turn_id: turnId(turn) }),
  message('user', text),
  event('user_message', { message: text }),
];
const call = (call_id: string, name: string, input: object, output: string): object[] => [
  item('function_call', { call_id, name, arguments: JSON.stringify(input) }),
  item('function_call_output', { call_id, output }),
];
const tokens = (total_tokens: number): object => {
  const last_token_usage = {
    input_tokens: 900,
    cached_input_tokens: 400,
    output_tokens: 50,
    reasoning_output_tokens: 20,
  };
  return event('token_count', { info: { total_token_usage: { total_tokens }, last_token_usage } });
};
const rollout = (entries: object[]): string => jsonl(stamped(entries, 'ordinal'));

test('each request comes once and before its calls, though it is recorded after them', async () => {
  const entries = [
    meta('s'),
    message('user', '# AGENTS.md instructions for /home/dev/shop'),
    ...asks('a1', 'Fix it'),
    ...call('a', 'exec_command', { cmd: 'npm test' }, 'Wall time: 1 seconds\nProcess exited with code 1\nOutput:\nno'),
    tokens(950),
    tokens(950),
    ...call('b', 'shell', { command: ['bash', '-lc', 'ls'] }, '{"output":"cart.ts","metadata":{"exit_code":0}}'),
    tokens(1900),
    message('assistant', 'Fixed.'),
  ];
  const events = await eventsIn(fileOf(rollout(entries)));
  expect(types(events)).toBe('prompt request tool request tool stop turn');
  expect(only('tool', events).map(({ call }) => call)).toMatchObject([
    { name: 'Bash', command: 'npm test', output: 'no', exitCode: 1 },
    { name: 'Bash', command: 'ls', output: 'cart.ts', exitCode: 0 },
  ]);
  expect(events.at(-1)).toMatchObject({
    turnKey: turnId('a1'),
    usage: { tokensInput: 1000, tokensCacheRead: 800, tokensOutput: 60, tokensReasoning: 40 },
  });
});

test('a request that shows only in the running total is counted', async () => {
  const count = (total: number): object =>
    event('token_count', {
      info: {
        total_token_usage: { input_tokens: total, total_tokens: total },
        last_token_usage: { input_tokens: 100 },
      },
    });
  const events = await eventsIn(fileOf(rollout([meta('s'), count(100), count(270)])));
  expect(only('request', events).map(({ usage }) => usage.tokensInput)).toEqual([100, 70, 100]);
});

test('the ending of a slow command is reported with that command, and all that it printed', async () => {
  const entries = [
    meta('s'),
    ...call('a', 'exec_command', { cmd: 'cargo test' }, 'Process running with session ID 7\nOutput:\nCompiling\n'),
    ...call('m', 'write_stdin', { session_id: 7 }, 'Process running with session ID 7\nOutput:\ntax ... FAILED\n'),
    ...call('b', 'write_stdin', { session_id: 7 }, 'Process exited with code 101\nOutput:\n2 failed'),
  ];
  const [first, , second] = only('tool', await eventsIn(fileOf(rollout(entries))));
  expect(second?.call.output).toBe('Compiling\ntax ... FAILED\n2 failed');
  expect(first?.call).toMatchObject({ id: 'a:start', unfinished: true });
  expect(second?.call).toMatchObject({ id: 'a', kind: 'shell', command: 'cargo test', exitCode: 101 });
});

test('a prompt typed during a turn gets a key of its own', async () => {
  const steer = event('user_message', { message: 'Use pnpm' });
  const turns = only('turn', await eventsIn(fileOf(rollout([meta('s'), ...asks('a1', 'Install'), steer]))));
  expect(turns.map((turn) => turn.userText)).toEqual(['Install', 'Use pnpm']);
  expect(turns[1]?.turnKey).not.toBe(turnId('a1'));
});

test('turns that an older client numbered afresh after a resume are all kept', async () => {
  const numbered = [event('task_started', { turn_id: '1' }), event('user_message', { message: 'Go on' })];
  const turns = only('turn', await eventsIn(fileOf(rollout([meta('s'), ...numbered, ...numbered]))));
  expect(new Set(turns.map((turn) => turn.turnKey)).size).toBe(2);
});

test('a fork does not repeat turns, and a sub-agent is filed under its parent', async () => {
  const shared = [...asks('a1', 'Choose a queue'), message('assistant', 'SQS.'), tokens(950)];
  const source = { subagent: { thread_spawn: { parent_thread_id: 'main' } } };
  const events = await eventsIn(
    folderOf({
      'a.jsonl': rollout([meta('main'), ...shared]),
      'b.jsonl': rollout([meta('fork'), meta('main'), ...shared, ...asks('a2', 'Try Redis')]),
      'c.jsonl': rollout([meta('scout', { source }), ...asks('a3', 'Search'), tokens(950)]),
    }),
  );
  expect(only('turn', events).map((turn) => turn.agentSessionId)).toEqual(['main', 'fork']);
  expect(only('request', events).map((request) => [request.agentSessionId, request.agentId])).toEqual([
    ['main', undefined],
    ['main', 'scout'],
  ]);
});

test('the first layout, with bare items, is read too', async () => {
  const bare = (role: string, text: string): object => ({ type: 'message', role, content: [{ text }] });
  const entries = [
    { id: 'old', timestamp: '2025-08-01T00:00:00Z', instructions: null },
    bare('user', `<environment_context><cwd>${PROJECT}</cwd></environment_context>`),
    bare('user', 'Hello'),
    bare('assistant', 'Hi.'),
  ];
  expect(only('turn', await eventsIn(fileOf(jsonl(entries))))).toMatchObject([
    { agentSessionId: 'old', directory: PROJECT, userText: 'Hello', assistantText: 'Hi.' },
  ]);
});

const script = (id: string, input: string, shown: string, ...ended: object[]): object[] => [
  { type: 'response_item', payload: { type: 'custom_tool_call', call_id: id, name: 'exec', input } },
  ...ended.map((item) => event('item_completed', { item })),
  { type: 'response_item', payload: { type: 'custom_tool_call_output', call_id: id, output: shown } },
];
const callsIn = async (...entries: object[]): Promise<object[]> =>
  only('tool', await eventsIn(fileOf(rollout([meta('s'), ...entries])))).map(({ call }) => call);

test("the calls inside scripts count once, under the hooks' ids, and a patch that did not apply has failed", async () => {
  const ran = { type: 'CommandExecution', command: ['/bin/sh', '-c', 'make'], aggregated_output: 'no', exit_code: 2 };
  const changes = { '/shop/a.c': { type: 'update', unified_diff: '@@\n-x\n+y\n' } };
  const [done, make] = ['Script completed\nOutput:\n', 'text(await tools.exec_command({cmd: "make"}))'];
  const failed = 'Script failed\nOutput:\nScript error:\napply_patch verification failed: no such line';
  expect(
    await callsIn(
      ...script('a', make, done, { ...ran, id: 'exec-1' }, { type: 'FileChange', id: 'exec-2', changes }),
      ...script('b', 'tools.apply_patch("*** Begin Patch\\n*** Update File: b.c\\n-p\\n+q\\n")', failed),
      ...script('c', make, done),
      ...script('d', 'tools.write_stdin({session_id: 1})', done, { ...ran, id: 'exec-3' }),
    ),
  ).toMatchObject([
    { id: 'exec-1', command: 'make', exitCode: 2, output: 'no' },
    { id: 'exec-2', kind: 'edit', paths: ['/shop/a.c'], oldText: 'x', newText: 'y', isError: false },
    { kind: 'edit', paths: ['b.c'], isError: true },
    { command: 'make', unfinished: true },
    { id: 'exec-3', command: 'make', exitCode: 2 },
  ]);
});

test("where no event records a script's one command, it is read from the script", async () => {
  const shown = 'Script completed\nOutput:\nExit code: 1\nOutput:\nFAIL';
  expect(await callsIn(...script('a', "text(await tools.shell_command({command: 'go test'}))", shown))).toMatchObject([
    { kind: 'shell', command: 'go test', exitCode: 1, output: 'FAIL' },
  ]);
});

test('turns that were rolled back are reported again as rewound', async () => {
  const entries = [meta('s'), ...asks('a1', 'One'), ...asks('a2', 'Two'), ...asks('a3', 'Three')];
  const file = fileOf(rollout([...entries, event('thread_rolled_back', { num_turns: 2 }), ...asks('a4', 'Four')]));
  expect(rewoundIn(await eventsIn(file))).toEqual(['Two', 'Three']);
});

test('a compressed rollout is read, and a damaged one is named', async () => {
  const body = Buffer.from(rollout([meta('s'), ...asks('a1', 'Choose a queue')]));
  // A frame of one block that is stored as it is.
  const header = Buffer.from('28b52ffd0058000000', 'hex');
  header.writeUIntLE((body.length << 3) | 1, 6, 3);
  const packed = Buffer.concat([header, body]);
  expect(only('turn', await eventsIn(folderOf({ 'a.jsonl.zst': packed })))).toHaveLength(1);
  await expect(eventsIn(folderOf({ 'a.jsonl.zst': packed.subarray(0, 40) }))).rejects.toThrow('damaged Zstandard');
});
