import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, it } from 'vitest';
import { packagePath } from '../../src/base/package-path.ts';
import { says, session, user } from '../agents/claude/entries.ts';
import { childrenOf, running } from '../support/processes.ts';
import { CLI, EVENTUALLY, type Sandbox, sandbox } from '../support/sandbox.ts';

/** Each way in stores one capsule that holds the given words. */
const WRITERS: Record<string, (box: Sandbox, words: string) => Promise<unknown>> = {
  async hooks(box, words) {
    const payload = {
      session_id: words,
      prompt_id: words,
      cwd: box.project,
      prompt: words,
      last_assistant_message: 'Done.',
    };
    for (const event of ['UserPromptSubmit', 'Stop']) {
      const hook = spawn(process.execPath, [packagePath('dist/hook.cjs'), 'claude', event], { env: box.env });
      hook.stdin.end(JSON.stringify(payload));
      expect(await once(hook, 'exit')).toEqual([0, null]);
    }
  },
  async stdio(box, words) {
    const params = { ...box.session(words), userText: words, assistantText: 'Done.' };
    const input = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'recordTurn', params });
    expect((await box.cli(['daemon', '--framing', 'lines'], { input })).stdout).toContain('"ok":true');
  },
  async mcp({ env, project }, words) {
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], env, cwd: project }),
    );
    expect((await client.callTool({ name: 'add_note', arguments: { text: words } })).isError).toBeFalsy();
    await client.close();
  },
  import(box, words) {
    const transcript = session([user(words), says('m1', 'Done.')], { sessionId: words, cwd: box.project });
    return box.json('import', box.write(join(box.root, `${words}.jsonl`), transcript));
  },
};

it('20 clients racing to start and write leave one daemon, each record once, and no process after idle', async () => {
  const box = sandbox();
  const jobs = Object.entries(WRITERS).flatMap(([way, write]) =>
    [1, 2, 3, 4, 5].map((n) => ({ words: `Errand ${n} by ${way}`, write })),
  );
  await Promise.all(jobs.map(({ words, write }) => write(box, words)));

  const stored = (await box.capsules())
    .filter(({ source }) => source !== 'checkpoint')
    .map(({ userText, assistantText }) => userText || assistantText);
  expect(stored.sort()).toEqual(jobs.map(({ words }) => words).sort());
  expect(await box.request('workspaces', {})).toHaveLength(1);
  const { pid } = await box.request('status', {});
  const log = readFileSync(join(box.home.logs, 'daemon.log'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(log.filter(({ msg }) => msg === 'started')).toMatchObject([{ pid }]);

  const family = [pid, ...childrenOf(pid)];
  box.configure({ daemon: { idleMinutes: 0.01 } });
  await expect.poll(() => running(family), EVENTUALLY).toEqual([]);
});
