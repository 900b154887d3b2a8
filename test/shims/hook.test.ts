import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test } from 'vitest';
import { posixHook } from '../../src/agents/setup/commands.ts';
import type { Runtime } from '../../src/agents/setup/installer.ts';
import { packagePath } from '../../src/base/package-path.ts';
import { launchMark, SPOOL_FILES, shimLog, spooledFiles } from '../../src/base/spool.ts';
import { VERSION } from '../../src/base/version.ts';
import { addressLink } from '../../src/client/address.ts';
import { journal, PATIENT, runHook } from '../support/hooks.ts';
import { EVENTUALLY, type Sandbox, sandbox } from '../support/sandbox.ts';

const SILENT_SUCCESS = { stdout: '', stderr: '', code: 0 };
const SECRET = `ghp_${'a1B2'.repeat(9)}`;

const PERL = '/usr/bin/perl';

function setUp(perl: string | null = PERL) {
  const box = sandbox({ models: false });
  const runtime: Runtime = {
    node: process.execPath,
    perl,
    dist: packagePath('dist'),
    home: box.home.root,
    models: box.home.models,
    platform: 'linux',
  };
  const command = (event: string, changes: Partial<Runtime> = {}) =>
    posixHook({ ...runtime, ...changes }, 'claude', event);
  const base = { session_id: 's', cwd: box.project };
  const prompt = (text: string) => ({ ...base, prompt: text, prompt_id: text.slice(0, 20) });
  const tool = (id: string, output = 'hi') => ({
    ...base,
    tool_calls: [{ tool_name: 'Bash', tool_use_id: id, tool_input: { command: `echo ${id}` }, tool_response: output }],
  });
  return { box, command, prompt, tool };
}

/** Stands where the daemon would, and does with each request as it is told. */
async function impostor(box: Sandbox, respond: (socket: Socket) => unknown) {
  const requests: { method: string; params: object }[] = [];
  const server = createServer((socket) => {
    createInterface({ input: socket })
      .on('error', () => {})
      .on('line', (line) => requests.push(JSON.parse(line)) && respond(socket));
  });
  await once(server.listen(addressLink(box.home)), 'listening');
  const close = (last?: Socket) =>
    new Promise((closed) => {
      server.close(closed);
      last?.end();
    });
  onTestFinished(async () => void (await close()));
  return { requests, close };
}

const answering = (result: object) => (socket: Socket) => socket.write(`${JSON.stringify({ id: 1, result })}\n`);
const prompts = (box: Sandbox) => journal(box).flatMap((event) => (event.type === 'prompt' ? event.text : []));

test('a prompt starts the daemon of the home that the hook was installed for, and is taken live', async () => {
  const { box, command, prompt } = setUp();
  const env = { ...PATIENT, WAYMARK_HOME: join(box.root, 'other') };
  expect(await runHook(command('UserPromptSubmit'), prompt('Add a cart'), { env })).toEqual(SILENT_SUCCESS);
  expect(journal(box)).toMatchObject([{ type: 'prompt', text: 'Add a cart', live: true }]);
  expect(existsSync(env.WAYMARK_HOME)).toBe(false);
});

test('with the daemon running, the relay delivers an event and prints its note without Node', async () => {
  const { box, command, prompt } = setUp();
  await box.json('rules', 'add', 'Never commit to “main”');
  const withoutNode = (event: string, payload: object) =>
    runHook(command(event, { node: join(box.root, 'node') }), JSON.stringify(payload, null, 2), {
      env: { ...PATIENT, PATH: box.root },
    });
  const { stdout } = await withoutNode('SessionStart', prompt(''));
  expect(JSON.parse(stdout).hookSpecificOutput.additionalContext).toContain('Never commit to “main”');
  const text = `Add a 🛒\n${'and more '.repeat(30_000)}`.trim();
  expect(await withoutNode('UserPromptSubmit', prompt(text))).toEqual(SILENT_SUCCESS);
  expect(prompts(box)).toEqual([expect.stringMatching(/^Add a 🛒\nand more/)]);
});

test('a payload that comes in pieces is whole, though the first looks complete', async () => {
  const { box, command, tool } = setUp();
  await box.request('status', {});
  const [start = '', rest = ''] = JSON.stringify(tool('a')).split(/(?<=echo a"\})/);
  const slowly = `{ printf %s '${start}'; sleep 0.3; printf %s '${rest}'; } | { ${command('PostToolBatch')}; }`;
  await runHook(slowly, '', { env: PATIENT });
  expect(journal(box)).toMatchObject([{ call: { command: 'echo a', output: 'hi' } }]);
});

test('an event that the daemon takes after the relay gave up on it counts once', async () => {
  const { box, command, prompt } = setUp();
  const { pid } = await box.request('status', {});
  process.kill(pid, 'SIGSTOP');
  const result = await runHook(command('UserPromptSubmit'), { ...prompt('Add a cart'), prompt_id: undefined });
  process.kill(pid, 'SIGCONT');
  expect(result).toEqual(SILENT_SUCCESS);
  await box.drain();
  expect(prompts(box)).toEqual(['Add a cart']);
});

test("the daemon leaves a newer build's relay to the shim, which can replace it", async () => {
  const { box, prompt } = setUp();
  const relayed = { id: 'a', agent: 'claude', event: 'UserPromptSubmit', payload: prompt('Go'), waitMs: 1e5 } as const;
  await expect(box.request('relayHook', { ...relayed, build: '99.0.0+1' })).rejects.toThrow('older');
  expect(await box.request('relayHook', { ...relayed, build: '0.0.1+1' })).toBe('');
  expect(prompts(box)).toEqual(['Go']);
});

test('a tool call with no daemon is spooled, and stored by the daemon that it starts', async () => {
  const { box, command, tool } = setUp();
  expect(await runHook(command('PostToolBatch'), tool('a'))).toEqual(SILENT_SUCCESS);
  await expect.poll(() => spooledFiles(box.home), EVENTUALLY).toEqual([]);
  expect(journal(box)).toMatchObject([{ type: 'tool', call: { command: 'echo a' } }]);
  expect(existsSync(shimLog(box.home))).toBe(false);
});

describe.each([
  ['the relay', PERL],
  ['Node alone', null],
])('through %s, with a daemon that', (_, perl) => {
  test.each<[string, (socket: Socket) => unknown, string]>([
    ['hangs', () => {}, 'did not answer in time'],
    ['hangs up', (socket) => socket.destroy(), 'closed the connection'],
    ['babbles', (socket) => socket.write('\0<html>\n'), 'made no sense'],
    ['never ends its line', (socket) => socket.write('x'.repeat(1e6)), 'made no sense'],
    ['answers with text for a reply', answering({ version: VERSION, replies: ['approve'] }), 'made no sense'],
    ['fails', (socket) => socket.write('{"error":{"code":-32603,"message":"disk full"}}\n'), 'disk full'],
  ])('%s, the hook says nothing, logs why and spools the event redacted', async (how, respond, reason) => {
    const { box, command, prompt } = setUp(perl);
    const { close } = await impostor(box, respond);
    const env = how === 'hangs' ? {} : PATIENT;
    expect(await runHook(command('UserPromptSubmit'), prompt(`Deploy the cart with ${SECRET}`), { env })).toEqual(
      SILENT_SUCCESS,
    );
    expect(readFileSync(shimLog(box.home), 'utf8')).toContain(reason);
    expect(spooledFiles(box.home).map((file) => statSync(file).mode & 0o777)).toEqual([0o600]);
    expect(box.filesHolding(SECRET)).toEqual([]);
    await close();
    await box.drain();
    expect(prompts(box)).toEqual([expect.stringMatching(/^Deploy the cart with /)]);
  });

  test('stays silent, tool hooks stop waiting for it, and their events keep their order', async () => {
    const { box, command, tool } = setUp(perl);
    const { close } = await impostor(box, () => {});
    for (const id of ['a', 'b', 'c']) await runHook(command('PostToolBatch'), tool(id));
    // Without backing off, this would wait for a day.
    await runHook(command('PostToolBatch'), tool('d'), { env: { WAYMARK_HOOK_WAIT_MS: '86400000' } });
    await close();
    await box.drain();
    expect(journal(box).map((event) => event.type === 'tool' && event.call.id)).toEqual(['a', 'b', 'c', 'd']);
  });

  test('hangs, nothing that is excluded or paused is spooled', async () => {
    const { box, command, tool } = setUp(perl);
    await impostor(box, () => {});
    const edit = {
      tool_name: 'Write',
      tool_input: { file_path: '~/clients/a.ts', content: 'MERGER' },
      tool_response: '',
    };
    const env = { HOME: box.root };
    for (const config of ['// Mine\n{"exclude": ["~/project",]}', '{"exclude": "~/other"}']) {
      box.write(box.home.config, config);
      await runHook(command('PostToolBatch'), tool('a'), { env });
    }
    box.configure({ exclude: ['~/clients'] });
    box.write(box.home.pauses, '[{"fromMs": 1}]');
    await runHook(command('PostToolBatch'), tool('a'), { env });
    expect(spooledFiles(box.home)).toEqual([]);
    rmSync(box.home.pauses);
    await runHook(command('PostToolBatch'), { ...tool('a'), tool_calls: [edit, ...tool('b').tool_calls] }, { env });
    expect([box.filesHolding('MERGER').length, box.filesHolding('echo b').length]).toEqual([0, 1]);
  });

  test('hangs, the spool holds no more than the journal, which gets the same as from a live hook', async () => {
    const { box, command, tool } = setUp(perl);
    const long = (word: string) => `${'filler\n'.repeat(300)}${word}\n${'filler\n'.repeat(300)}`;
    const path = join(box.project, 'src/a.ts');
    const calls = [
      ['Read', { file_path: path }, 'HIDDEN'],
      ['Write', { file_path: path, content: long('HIDDEN') }, 'ok'],
      [
        'Bash',
        { command: 'npm test' },
        `Exit code 1\n${long('HIDDEN')}${long('TypeError: x is not a function')}1 failed`,
      ],
    ].map(([tool_name, tool_input, tool_response]) => ({ tool_name, tool_input, tool_response }));
    const { close } = await impostor(box, () => {});
    await runHook(command('PostToolBatch'), { ...tool('a'), tool_calls: calls });
    expect([spooledFiles(box.home).length, box.filesHolding('HIDDEN')]).toEqual([1, []]);
    await close();
    await box.drain();
    await runHook(command('PostToolBatch'), { ...tool('a'), tool_calls: calls }, { env: PATIENT });
    const stored = journal(box).flatMap((event) => (event.type === 'tool' ? event.call : []));
    expect(stored[1]).toMatchObject({ editedPaths: ['src/a.ts'] });
    expect(stored.slice(0, 3)).toEqual(stored.slice(3));
  });

  test('hangs until the spool is full, the events that were dropped are reported', async () => {
    const { box, command, tool } = setUp(perl);
    const { close } = await impostor(box, () => {});
    for (let at = 0; at < SPOOL_FILES; at++) box.write(join(box.home.spool, `${at}.json`), '');
    for (const id of ['a', 'b']) await runHook(command('PostToolBatch'), tool(id));
    await close();
    rmSync(box.home.spool, { recursive: true });
    expect((await box.request('status', {})).problems).toContainEqual(
      expect.stringContaining('full and dropped 2 events'),
    );
  });

  test('is newer, its replies are printed and it is left running', async () => {
    const { box, command, tool } = setUp(perl);
    await impostor(box, answering({ version: '99.0.0', replies: [{ a: 1 }, { b: 2 }] }));
    const { stdout } = await runHook(command('PostToolBatch'), tool('a'), { env: PATIENT });
    expect(stdout).toBe('{"a":1}\n{"b":2}\n');
    expect(existsSync(launchMark(box.home))).toBe(false);
  });

  test("is older, it is asked to stop, and the shim's own version takes its place", async () => {
    const { box, command, tool } = setUp(perl);
    const old = await impostor(box, (socket) => {
      answering({ version: '0.0.1', replies: [], stopping: true })(socket);
      if (old.requests.at(-1)?.method === 'stop') void old.close(socket);
    });
    await runHook(command('PostToolBatch'), tool('a'), { env: PATIENT });
    await expect.poll(() => existsSync(join(box.home.logs, 'daemon.log')), EVENTUALLY).toBe(true);
    expect(old.requests.slice(-2)).toMatchObject([
      { method: 'hook' },
      { method: 'stop', params: { replaceWith: expect.stringContaining(`${VERSION}+`) } },
    ]);
    expect(await box.request('status', {})).toMatchObject({ version: VERSION });
  });
});

test('empty, cut-off and unusable input is logged without its text, and whole input needs no end', async () => {
  const { box, command, prompt } = setUp();
  const hook = command('UserPromptSubmit');
  for (const input of ['', '{"prompt":"private wor', 'null', '{"prompt":"private words"}']) {
    expect(await runHook(hook, input, { env: PATIENT })).toEqual(SILENT_SUCCESS);
  }
  expect(await runHook(hook, '{"prompt":"private wor', { close: false })).toEqual(SILENT_SUCCESS);
  expect(await runHook(hook, `\uFEFF${JSON.stringify(prompt('Go on'))}\r\n`, { env: PATIENT, close: false })).toEqual(
    SILENT_SUCCESS,
  );
  expect(readFileSync(shimLog(box.home), 'utf8').trim().split('\n')).toHaveLength(5);
  expect(box.filesHolding('private wor')).toEqual([]);
  expect(spooledFiles(box.home)).toEqual([]);
  expect(prompts(box)).toEqual(['Go on']);
});

test('a result of 70 MB is stored by its two ends', async () => {
  const { box, command, tool } = setUp();
  await runHook(command('PostToolBatch'), tool('a', `first\n${'line\n'.repeat(12e6)}last`), { env: PATIENT });
  await box.drain();
  expect(journal(box)).toMatchObject([{ call: { output: expect.stringMatching(/^first\n[\s\S]*last$/) } }]);
});

test('results of many small values, or nested very deeply, cost their batch no call', async () => {
  const { box, command, tool } = setUp();
  const rows = Array.from({ length: 40_000 }, (_, id) => ({ id, name: `customer ${id}` }));
  const results = [rows, Object.fromEntries(rows.map((row) => [row.name, row])), 'DEEP'];
  const calls = results.map((tool_response, at) => ({
    tool_use_id: `q${at}`,
    tool_name: 'mcp__db__query',
    tool_input: {},
    tool_response,
  }));
  const batch = JSON.stringify({ ...tool('a'), tool_calls: [...calls, ...tool('b').tool_calls] });
  await runHook(command('PostToolBatch'), batch.replace('"DEEP"', '['.repeat(20_000) + ']'.repeat(20_000)), {
    env: PATIENT,
  });
  await box.drain();
  expect(journal(box)).toMatchObject([{}, {}, {}, { call: { command: 'echo b', output: 'hi' } }]);
});

test('the log of errors stays small', async () => {
  const { box, command } = setUp();
  box.write(shimLog(box.home), 'old\n'.repeat(20_000));
  await runHook(command('Stop'), '');
  expect(readFileSync(shimLog(box.home), 'utf8')).toMatch(/^\S+ claude Stop: the input \(0 characters\)[^\n]*\n$/);
});

test('WAYMARK_DISABLE=1 makes the hook do nothing', async () => {
  const { box, command, prompt } = setUp();
  const env = { ...PATIENT, WAYMARK_DISABLE: '1' };
  expect(await runHook(command('UserPromptSubmit'), prompt('Add a cart'), { env })).toEqual(SILENT_SUCCESS);
  expect([box.home.spool, box.home.workspaces, box.home.logs].filter(existsSync)).toEqual([]);
});

test('the command succeeds with no package or no Node, and works with another Node', async () => {
  const { box, command, prompt } = setUp();
  const gone = join(box.root, 'gone');
  const withoutNode = command('UserPromptSubmit', { node: join(gone, 'node') });
  expect(await runHook(command('UserPromptSubmit', { dist: gone }), prompt('a'))).toEqual(SILENT_SUCCESS);
  expect(await runHook(withoutNode, prompt('b'), { env: { PATH: gone } })).toEqual(SILENT_SUCCESS);
  await runHook(withoutNode, prompt('c'), { env: { ...PATIENT, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` } });
  expect(prompts(box)).toEqual(['c']);
});

test('the bundle is small and needs only Node, and an answered hook loads nothing heavy', async () => {
  const { box, command, tool } = setUp(null);
  const bundle = readFileSync(packagePath('dist', 'hook.cjs'), 'utf8');
  expect(bundle.length).toBeLessThan(32_000);
  expect(bundle.match(/require\("(?!node:)/g)).toBeNull();
  await impostor(box, answering({ version: VERSION, replies: [] }));
  const spy = box.write(
    'spy.cjs',
    "process.on('exit', () => require('fs').writeSync(1, process.moduleLoadList.join()));",
  );
  const { stdout } = await runHook(command('PostToolBatch'), tool('a'), {
    env: { ...PATIENT, NODE_OPTIONS: `-r ${spy}` },
  });
  expect(stdout).toContain('NativeModule net');
  expect(stdout).not.toMatch(/NativeModule (?:child_process|crypto|readline)\b/);
});
