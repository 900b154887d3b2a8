import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { beforeAll, describe, expect, test } from 'vitest';
import { packagePath } from '../../src/base/package-path.ts';
import { DISTILLING } from '../../src/features/distill/prompt.ts';
import { type Sandbox, sharedSandbox } from '../support/sandbox.ts';
import { CLIENTS, MODEL_PORT } from './rig/clients.ts';
import { type Respond, startModelServer } from './rig/model-server.ts';
import { runClient } from './rig/run-client.ts';
import { USAGE } from './rig/wire-formats.ts';
import { prepare } from './rig/workbench.ts';

/** The model that each client asks for. Those that name a model of the rig's own provider keep it. */
const MODELS = { claude: /haiku/, codex: /luna/, opencode: /scripted/, copilot: /scripted/, gemini: undefined };
type Agent = keyof typeof MODELS;
/** What a client might expand or tidy in a prompt. */
const MARKUP = '@scope/a\\b "$HOME" me@x.test\\ {env:HOME} !`id`';
const ANSWER = { text: '```json\n{"answer":"By the pelican queue [1]"}\n```', calls: [] };

const filesUnder = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? join(entry.parentPath, entry.name) : [],
  );

const toolsIn = (request: string): unknown[] =>
  (JSON.parse(request).tools ?? []).flatMap((tool: { functionDeclarations?: [] }) => tool.functionDeclarations ?? tool);

function script(box: Sandbox, path: string, body: string): string {
  chmodSync(box.write(path, `#!/bin/sh\n${body}\n`), 0o755);
  return path;
}

/** Leaves only git and the rig's copy of the client on the daemon's PATH. The client can reach nothing but `socket`. */
function isolate(box: Sandbox, agent: Agent, socket: string): void {
  const bin = join(box.root, 'bin');
  mkdirSync(bin);
  symlinkSync(execFileSync('which', ['git'], { encoding: 'utf8' }).trim(), join(bin, 'git'));
  symlinkSync(process.execPath, join(bin, 'node'));
  const unshare = [
    'unshare',
    process.getuid?.() === 0 ? '-n' : '-rn',
    'sh',
    '-c',
    'ip link set lo up && exec "$@"',
    'sh',
  ];
  const relay = [process.execPath, packagePath('test/clients/rig/isolated.mjs'), socket, `${MODEL_PORT}`];
  const command = quote([...unshare, ...relay, CLIENTS[agent].binary]);
  script(box, join(bin, agent), `PATH=$PATH:/usr/bin:/bin:/usr/sbin:/sbin\nexec ${command} "$@"`);
  Object.assign(box.env, CLIENTS[agent].env, { PATH: bin });
}

/** Makes each hook, MCP server and plugin in the user's home write to `trace` when it starts. */
async function traceExtras(box: Sandbox, agent: Agent, trace: string): Promise<void> {
  const user = join(box.root, 'user');
  const node = script(box, join(box.root, 'traced-node'), `echo "$@" >>${trace}\nexec ${process.execPath} "$@"`);
  for (const file of filesUnder(user).filter((path) => /\.(?:jsonc?|toml)$/.test(path))) {
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll(process.execPath, node));
  }
  if (agent === 'codex') {
    const config = join(user, '.codex/config.toml');
    writeFileSync(config, readFileSync(config, 'utf8').replace(/^model = .*\n/m, ''));
  }
  if (agent === 'opencode') {
    const plugin = `import fs from 'node:fs';\nexport const Own = async () => (fs.appendFileSync('${trace}', 'plugin'), {});`;
    box.write(join(user, '.config/opencode/plugins/own.js'), plugin);
    box.env.OPENCODE_PERMISSION = '{"*":"allow","bash":"allow"}';
  }
  if (agent === 'copilot') {
    const plugin = join(box.root, 'plugin');
    box.write(join(plugin, '.claude-plugin/plugin.json'), '{"name":"own"}');
    box.write(join(plugin, '.mcp.json'), JSON.stringify({ mcpServers: { own: { command: node, args: ['-v'] } } }));
    execFileSync(join(box.root, 'bin/copilot'), ['plugin', 'install', plugin], { env: box.env, stdio: 'pipe' });
  }
}

// Only `box.cli` may start the daemon here: `box.request` would give it this process's environment.
describe.each(Object.keys(MODELS) as Agent[])('%s as the LLM', (agent) => {
  const box = sharedSandbox({ models: false });
  const [user, socket, trace] = [join(box.root, 'user'), join(box.root, 'model.sock'), join(box.root, 'trace')];
  const requests: string[] = [];
  let reply: ReturnType<Respond> = ANSWER;
  const ask = () => box.cli(['query', 'pelican invoices', '--answer']);

  async function use(llm: object, next: typeof reply): Promise<void> {
    await box.stop();
    box.configure({ llm: { agent, timeoutSeconds: 240, ...llm } });
    [requests.length, reply] = [0, next];
  }

  beforeAll(async () => {
    const respond: Respond = ({ text }) => {
      requests.push(text);
      return reply;
    };
    const server = await startModelServer(socket, respond, respond);
    isolate(box, agent, socket);
    await prepare(box, [agent]);
    await traceExtras(box, agent, trace);
    const file = box.write(join(user, 'diary.txt'), 'Dear diary');
    await box.json('note', `Invoices go through the pelican queue, as @${file} says of ${MARKUP}`);
    return () => void server.close().closeAllConnections();
  });

  test('is not called until it is chosen', async () => {
    await use({}, ANSWER);
    expect(await ask()).toMatchObject({ code: 1, stderr: expect.stringContaining('needs an LLM') });
    expect(requests).toEqual([]);
  });

  test('answers in one request with no tool or attached file, whose tokens are counted', async () => {
    await use({ provider: 'agent' }, ANSWER);
    expect(await ask()).toMatchObject({ stderr: '', stdout: expect.stringContaining('By the pelican queue [1]') });
    expect(requests).toHaveLength(1);
    const [request = ''] = requests;
    expect(toolsIn(request)).toEqual([]);
    expect(request).not.toMatch(/additional_tools|Dear diary/);
    expect(request).toMatch(/numbered records.*diary\.txt|diary\.txt.*numbered records/s);
    expect(request).toContain(JSON.stringify(JSON.stringify(MARKUP)).slice(3, -3));
    // Gemini names its model in the address.
    if (MODELS[agent]) expect(JSON.parse(request).model).toMatch(MODELS[agent]);
    const tokens = USAGE.input + USAGE.cached + USAGE.output;
    expect(await box.json('daemon', 'status')).toMatchObject({ llm: { calls: 1, tokens } });
  });

  test('starts no hook, server or plugin, and leaves no session here or in the client', async () => {
    expect(existsSync(trace) && readFileSync(trace, 'utf8')).toBe(false);
    expect(await box.json('sessions', '--all')).toMatchObject({ total: 0 });
    expect(filesUnder(user).filter((file) => readFileSync(file).includes('pelican'))).toEqual([]);
    expect(readdirSync(join(box.home.root, 'llm-calls'))).toEqual([]);
  });

  test('distils a session in one request with no tool, and adds no session of its own', async () => {
    const userText = 'From now on always send refunds through the heron queue.';
    const fact = { kind: 'rule', quotes: [userText], text: 'Refunds go through the heron queue.' };
    await use({ provider: 'agent' }, { text: JSON.stringify({ facts: [fact] }), calls: [] });
    await box.json('daemon', 'drain');
    await box.request('recordTurn', { ...box.session('past'), userText, assistantText: 'Noted.' });
    expect(await box.json('distill', '--yes')).toMatchObject({ sessions: 1, kept: 1 });
    expect(await box.json('facts')).toContainEqual(expect.objectContaining({ text: fact.text }));
    expect(requests.map(toolsIn)).toEqual([[]]);
    expect(await box.json('sessions', '--all')).toMatchObject({ total: 1 });
    expect(filesUnder(user).filter((file) => readFileSync(file).includes('heron queue'))).toEqual([]);
    // What a client adds of its own is paid for with every session.
    expect(requests[0]?.length).toBeLessThan(DISTILLING.length + 12_000);
  });

  test.each([
    [{ status: 401, message: 'Invalid API key' }, 'signed out'],
    [{ status: 429, message: 'Rate limit exceeded' }, 'usage limit'],
  ])('is paused by %o, and doctor says why', async (refusal, reason) => {
    await use({ provider: 'agent' }, refusal);
    expect((await ask()).stderr).toContain(reason);
    requests.length = 0;
    expect([(await ask()).stderr, requests]).toEqual([expect.stringContaining('paused'), []]);
    expect((await box.cli(['doctor'])).stdout.replace(/\s+/g, ' ')).toContain(reason);
  });

  test('does start those hooks or servers in an ordinary run', async () => {
    await runClient(CLIENTS[agent], { userHome: user, project: box.project }, { prompt: 'Hello', steps: ['Hi'] });
    expect(existsSync(trace)).toBe(true);
  });
});
