import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { type Client, MODEL_PORT } from './clients.ts';
import { type ModelRequest, startModelServer } from './model-server.ts';
import type { Call } from './wire-formats.ts';

/** One reply of the model: a text, one call or several at once, or a refused request. */
export type Step = string | Call | Call[] | { fail: true };

export interface Run {
  requests: ModelRequest[];
  output: string;
  code: number;
}

export interface Script {
  prompt: string;
  steps: Step[];
  resume?: boolean;
}

const ISOLATED = fileURLToPath(new URL('isolated.mjs', import.meta.url));

/** Runs a client with an empty environment, in a network namespace that holds only the scripted model. */
export async function runClient(client: Client, where: { userHome: string; project: string }, script: Script) {
  if (!existsSync(client.binary)) throw new Error(`${client.binary} is missing: run scripts/install-clients.sh`);
  const scratch = mkdtempSync(join(tmpdir(), 'client-'));
  const socket = join(scratch, 'model.sock');
  const run: Run = { requests: [], output: '', code: 0 };
  const server = await startModelServer(socket, async (request) => {
    // OpenCode 2 and Codex do not wait for their MCP servers, so a call that came too early is made again.
    if (/Unknown tool 'waymark|mcp__waymark__\w+ is not a function/.test(request.messages.slice(-1).join()))
      await sleep(1000);
    else run.requests.push(request);
    const step = script.steps[run.requests.length - 1] ?? 'The script has ended.';
    if (typeof step === 'string') return { text: step, calls: [] };
    return 'fail' in step ? 'error' : { calls: [step].flat() };
  });
  const relayed = [process.execPath, ISOLATED, socket, `${MODEL_PORT}`];
  const command = [...relayed, client.binary, ...client.args(script.prompt, script.resume ?? false)];
  const namespaces = process.getuid?.() === 0 ? '-n' : '-rn';
  const child = spawn('unshare', [namespaces, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...command], {
    cwd: where.project,
    stdio: ['ignore', 'pipe', 'pipe'],
    env: {
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin:/usr/sbin:/sbin`,
      HOME: where.userHome,
      PWD: where.project,
      TMPDIR: scratch,
      CLAUDE_CODE_TMPDIR: scratch,
      SHELL: '/bin/bash',
      LANG: 'C.UTF-8',
      // The notes must arrive however loaded the machine is.
      WAYMARK_HOOK_WAIT_MS: '8000',
      ...client.env,
    },
  });
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (run.output += chunk));
  [run.code] = await once(child, 'close');
  server.close().closeAllConnections();
  rmSync(scratch, { recursive: true, force: true });
  return run;
}
