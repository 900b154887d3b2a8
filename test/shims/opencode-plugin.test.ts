import { readFileSync } from 'node:fs';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import type { Context, Part } from '../../shims/opencode/host.ts';
import { createHooks } from '../../shims/opencode-plugin.ts';
import { shimLog, spooledFiles } from '../../src/base/spool.ts';
import { journal, PATIENT } from '../support/hooks.ts';
import { CLI, EVENTUALLY, type Sandbox, sandbox } from '../support/sandbox.ts';

afterEach(() => vi.unstubAllEnvs());

/** A child that gives every hook a note, made of the event's name, its pid and what else the test adds. */
const answering = (extra = '{}') => [
  '-e',
  `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, params } = JSON.parse(line);
    const notice = { note: '[waymark] ' + params.event + ' ' + process.pid, ...${extra} };
    console.log(JSON.stringify({ id, result: { version: '0', replies: [notice] } }));
  })`,
];

/** The plugin inside a stand-in for OpenCode, with `args` for Node as its daemon. */
function load(box: Sandbox, args: string[], { strict = false, patient = true } = {}) {
  if (patient) vi.stubEnv('WAYMARK_HOOK_WAIT_MS', PATIENT.WAYMARK_HOOK_WAIT_MS);
  const client = {
    session: { get: async () => ({}), messages: async () => ({}), promptAsync: vi.fn(async () => ({})) },
    tui: { showToast: vi.fn(async () => true) },
  } satisfies Context['client'];
  const daemon = { command: process.execPath, args, env: box.env };
  const hooks = createHooks({ directory: box.project, client }, { daemon, strict });
  onTestFinished(async () => void (await hooks.dispose?.()));
  const ids = { sessionID: 's', messageID: 'msg_1' };
  return {
    hooks,
    client,
    async prompt(text: string) {
      const parts: Part[] = [{ ...ids, id: 'prt_1', type: 'text', text }];
      await hooks['chat.message']?.(
        {},
        { message: { id: 'msg_1', sessionID: 's', role: 'user', agent: 'plan' }, parts },
      );
      return parts;
    },
    async tool(callID: string) {
      const result = { output: 'done' };
      await hooks['tool.execute.after']?.({ ...ids, tool: 'bash', callID, args: { command: 'ls' } }, result);
      return result.output;
    },
  };
}

test.each([
  ['hangs', ['-e', 'setInterval(() => {}, 1000)']],
  ['babbles', ['-e', "process.stdin.on('data', () => console.log('null\\n<html>'))"]],
  ['exits at once', ['-e', 'process.exit(1)']],
])('with a daemon that %s, prompts and tools go on unchanged and their events are stored later', async (_, args) => {
  const box = sandbox({ models: false });
  const { prompt, tool } = load(box, args, { patient: false });
  expect(await prompt('Add a cart')).toHaveLength(1);
  expect(await tool('call_1')).toBe('done');
  expect(spooledFiles(box.home)).toHaveLength(3);
  await box.drain();
  expect(journal(box).map(({ type }) => type)).toEqual(['session-start', 'prompt', 'tool']);
});

test('a child that dies is replaced', async () => {
  const { tool } = load(sandbox({ models: false }), answering());
  const first = await tool('call_1');
  process.kill(Number(first.split(' ').at(-1)), 'SIGKILL');
  const isFromAnother = (output: string) => output.includes('[waymark]') && output !== first;
  await expect.poll(async () => isFromAnother(await tool('call_2')), { ...EVENTUALLY, interval: 500 }).toBe(true);
});

test('dispose ends the session and its turn', async () => {
  const box = sandbox({ models: false });
  const { hooks, prompt } = load(box, [CLI, 'daemon', '--framing', 'lines']);
  await prompt('Add a cart');
  await hooks.dispose?.();
  expect(journal(box).map(({ type }) => type)).toEqual(['session-start', 'prompt', 'turn', 'session-end']);
});

test("a failed call's note is added to every later request alike, and a warning shows a toast", async () => {
  const { hooks, client } = load(sandbox({ models: false }), answering("{ line: 'Looping' }"));
  const state = { status: 'error', error: 'No match' };
  const failed = (): Part => ({ id: 'prt_2', sessionID: 's', messageID: 'm', type: 'tool', tool: 'edit', state });
  void hooks.event?.({ event: { type: 'message.part.updated', properties: { part: failed() } } });
  const message = { info: { id: 'm', sessionID: 's', role: 'assistant' }, parts: [failed()] };
  for (const request of [message, message, { ...message, parts: [failed()] }]) {
    await hooks['experimental.chat.messages.transform']?.({}, { messages: [request] });
    expect(request.parts[0]?.state?.error).toMatch(/^No match\n\n\[waymark\] tool\.error \d+$/);
  }
  expect(client.tui.showToast.mock.calls).toEqual([[{ body: { message: 'Looping', variant: 'warning' } }]]);
});

test("a note at idle is sent once as a prompt, to the agent that the user's prompt had", async () => {
  const { hooks, client, prompt } = load(sandbox({ models: false }), answering());
  await prompt('Add a cart');
  const idle = { event: { type: 'session.idle', properties: { sessionID: 's' } } };
  await Promise.all([hooks.event?.(idle), hooks.event?.(idle)]);
  const parts = [{ type: 'text', text: expect.stringContaining('session.idle') }];
  expect(client.session.promptAsync.mock.calls).toEqual([[{ path: { id: 's' }, body: { agent: 'plan', parts } }]]);
});

test('only a denial under a strict policy throws; a fault in the plugin is logged', async () => {
  const box = sandbox({ models: false });
  expect(load(box, answering()).hooks).not.toHaveProperty(['tool.execute.before']);
  const { hooks } = load(box, answering('{ deny: true }'), { strict: true });
  const before = hooks['tool.execute.before']?.({ sessionID: 's', tool: 'bash', callID: 'c' }, { args: {} });
  await expect(before).rejects.toThrow('[waymark]');
  await hooks['chat.message']?.({}, {} as never);
  expect(readFileSync(shimLog(box.home), 'utf8')).toContain('opencode chat.message:');
});

test('WAYMARK_DISABLE=1 gives no hooks', () => {
  vi.stubEnv('WAYMARK_DISABLE', '1');
  expect(load(sandbox({ models: false }), answering()).hooks).toEqual({});
});
