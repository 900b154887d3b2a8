import { once } from 'node:events';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { sharedSandbox } from '../support/sandbox.ts';

const box = sharedSandbox({ models: false });
const request = (id: unknown, method: string, params?: unknown) =>
  JSON.stringify({ jsonrpc: '2.0', id, method, params });
const turn = (session: string) => ({
  ...box.session(session),
  userText: 'Rename the flag',
  assistantText: 'Renamed it.',
});

async function exchange(...lines: string[]) {
  const { stdout, code } = await box.cli(['daemon', '--framing', 'lines'], { input: lines.join('\n') });
  expect(code).toBe(0);
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

it('serves a stock vscode-jsonrpc client, and drains when its input ends', async () => {
  const child = box.spawn(['daemon']);
  const connection = createMessageConnection(child.stdout, child.stdin);
  connection.listen();
  expect(await connection.sendRequest('recordTurn', { ...turn('stock'), somethingNew: 1 })).toEqual({ ok: true });
  expect(await connection.sendRequest('status')).toMatchObject({
    pid: (await box.request('status', {})).pid,
    modelsReady: false,
  });
  child.stdin.end();
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(await box.json('export')).toMatchObject([{ agentSessionId: 'stock' }]);
});

it.each(['SIGTERM', 'SIGINT'] as const)('drains and exits 0 on %s', async (signal) => {
  const child = box.spawn(['daemon', '--framing', 'lines']);
  child.stdin.write(`${request(1, 'recordTurn', turn(signal))}\n`);
  await once(child.stdout, 'data');
  child.kill(signal);
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(await box.json('export')).toContainEqual(expect.objectContaining({ agentSessionId: signal }));
});

it.each([
  ['malformed JSON', '{"jsonrpc":', null, -32700, 'not JSON'],
  ['a request without a method', '{"jsonrpc":"2.0","id":7}', 7, -32600, 'method'],
  ['a bare value', '42', null, -32600, 'jsonrpc'],
  ['an empty batch', '[]', null, -32600, 'batch'],
  ['an unknown method', request(7, 'toString'), 7, -32601, 'toString'],
  ['a field of the wrong type', request(7, 'checkTurn', { ...box.session('s'), text: 5 }), 7, -32602, 'text'],
  ['a missing directory', request(7, 'checkTurn', { agentKind: 'claude', text: '' }), 7, -32602, 'directory'],
  ['a relative directory', request(7, 'endSession', { agentKind: 'claude', directory: 'src' }), 7, -32602, 'directory'],
  [
    'a directory that is gone',
    request(7, 'recordTurn', { ...turn('s'), directory: join(box.root, 'gone') }),
    7,
    -32602,
    'directory',
  ],
  [
    'deep nesting',
    `{"jsonrpc":"2.0","id":7,"method":"status","params":${'['.repeat(50_000)}${']'.repeat(50_000)}}`,
    7,
    -32600,
    'nested',
  ],
  ['a message over 16 MiB', request(7, 'status', { pad: 'x'.repeat(17 << 20) }), null, -32600, '16 MiB'],
])('answers %s with the standard error and goes on', async (_, line, id, code, words) => {
  expect(await exchange(line, request('next', 'drain'))).toEqual(
    expect.arrayContaining([
      { jsonrpc: '2.0', id, error: { code, message: expect.stringContaining(words) } },
      { jsonrpc: '2.0', id: 'next', result: { pending: 0 } },
    ]),
  );
});

it('takes null for an absent field, and an empty list for absent params', async () => {
  const nulls = { agentId: null, sourceTsMs: null, usage: { cost: null }, toolCalls: [{ name: 'ls', exitCode: null }] };
  expect(await exchange(request(1, 'recordTurn', { ...turn('nulls'), ...nulls }))).toMatchObject([
    { result: { ok: true } },
  ]);
  expect(await exchange(request(2, 'drain', []))).toMatchObject([{ result: { pending: 0 } }]);
});

it('answers a batch in one array, without its notifications', async () => {
  const batch = [request(1, 'drain'), request(undefined, 'recordTurn', turn('notified')), request(1, 'nothing'), '0'];
  expect(await exchange(`[${batch}]`)).toMatchObject([
    [
      { id: 1, result: {} },
      { id: 1, error: { code: -32601 } },
      { id: null, error: { code: -32600 } },
    ],
  ]);
  expect(await box.json('export')).toContainEqual(expect.objectContaining({ agentSessionId: 'notified' }));
});

it('exits when its input ends inside a message', async () => {
  const { stdout, code } = await box.cli(['daemon'], { input: 'Content-Length: 99\r\n\r\n{"jsonrpc"' });
  expect([code, stdout]).toEqual([0, expect.stringContaining('-32700')]);
});

it('answers every request of a flood, and stores its turns in order', async () => {
  const keys = Array.from({ length: 600 }, (_, n) => `k${n}`);
  const replies = await exchange(
    ...keys.map((turnKey) => request(turnKey, 'recordTurn', { ...turn('flood'), turnKey })),
  );
  expect(replies.filter(({ result }) => result?.ok)).toHaveLength(keys.length);
  const stored = (await box.json('export')).filter((capsule) => capsule.agentSessionId === 'flood');
  expect(stored.map(({ turnKey }) => turnKey)).toEqual(keys);
});

it('starts no daemon on its way out when the resident one has gone', async () => {
  const child = box.spawn(['daemon', '--framing', 'lines']);
  child.stdin.write(`${request(1, 'status')}\n`);
  await once(child.stdout, 'data');
  await box.stop();
  child.stdin.end();
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(await box.json('daemon', 'stop')).toEqual({ stopped: false });
});

it('exits 2 on wrong usage and 1 on failure', async () => {
  const runs = await Promise.all(
    [['nonsense'], ['daemon', '--framing', 'smoke'], ['show', 'feedface']].map((args) => box.cli(args)),
  );
  expect(runs.map(({ code }) => code)).toEqual([2, 2, 1]);
});
