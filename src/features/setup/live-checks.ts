import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { isMcpHandler } from '../../agents/hooks/mcp-route.ts';
import { TEST_FIELD } from '../../agents/hooks/translate.ts';
import { settingsIn } from '../../agents/setup/client.ts';
import { HOME_FLAG, type Invocation, invocation } from '../../agents/setup/commands.ts';
import { hooksFileOf } from '../../agents/setup/install.ts';
import { INSTALLERS } from '../../agents/setup/installers.ts';
import { type Receipt, readReceipts } from '../../agents/setup/receipts.ts';
import { type Fields, fields, objects, strings } from '../../agents/transcripts/fields.ts';
import type { Home } from '../../base/home.ts';
import { plural } from '../../base/text.ts';
import { within } from '../../base/within.ts';
import { type Check, failure, ok } from './check.ts';

/** This tests whether a hook works, not whether a busy machine keeps its deadline. */
const WAIT_MS = 30_000;

/** Loads the plugin as OpenCode 1 would, and has it send the event. */
const PLUGIN_TEST = `const text = require('node:fs').readFileSync(process.argv[1], 'utf8');
import('data:text/javascript,' + encodeURIComponent(text)).then(async (plugin) =>
  console.log(JSON.stringify(await plugin.default.test(JSON.parse(process.argv[2])))));`;

interface Trial {
  event: string;
  run: Invocation;
  input: object;
}

function inShell(line: string): Invocation {
  const [command, ...flags] =
    process.platform === 'win32' ? ['powershell', '-NoProfile', '-Command'] : ['/bin/sh', '-c'];
  return { command: command ?? '', args: [...flags, line], env: {} };
}

function trialOf(event: string, handler: Fields, { runtime }: Receipt, payload: object): Trial[] {
  if (isMcpHandler(handler)) {
    const params = { name: handler.tool, arguments: { ...fields(handler.input), payload } };
    return [{ event, run: invocation(runtime, 'mcp'), input: { jsonrpc: '2.0', id: 1, method: 'tools/call', params } }];
  }
  const line = strings(Object.values(handler)).find((value) => value.includes(HOME_FLAG));
  return line ? [{ event, run: inShell(line), input: payload }] : [];
}

/** Waymark's hooks as they stand in the client's file. */
function trialsOf(receipt: Receipt, payload: object): Trial[] {
  const path = hooksFileOf(receipt);
  if (receipt.agent === 'opencode') {
    const run = { command: process.execPath, args: ['-e', PLUGIN_TEST, path, JSON.stringify(payload)], env: {} };
    return [{ event: 'plugin', run, input: payload }];
  }
  return Object.entries(fields(settingsIn(path).hooks)).flatMap(([event, entries]) =>
    objects(entries)
      .flatMap((entry) => (entry.hooks ? objects(entry.hooks) : [entry]))
      .flatMap((handler) => trialOf(event, handler, receipt, payload)),
  );
}

async function isAnswered({ run, input }: Trial, token: string): Promise<boolean> {
  const env = { ...process.env, ...run.env, WAYMARK_HOOK_WAIT_MS: `${WAIT_MS}` };
  const child = spawn(run.command, run.args, { env, stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true });
  const answer = new Promise<boolean>((resolve) => {
    child.on('error', () => resolve(false)).on('close', () => resolve(false));
    createInterface({ input: child.stdout }).once('line', (line) => resolve(line.includes(token)));
  });
  child.stdin.on('error', () => {}).write(`${JSON.stringify(input)}\n`);
  const answered = await within(WAIT_MS, answer);
  if (answered) child.stdin.end();
  else child.kill();
  return answered === true;
}

/** Sends a test event through each of an install's hooks, as its client would, and expects it back from the daemon. */
async function liveCheck(receipt: Receipt): Promise<Check> {
  const { agent, place } = receipt;
  const name = `${INSTALLERS[agent].title} hooks`;
  const token = randomUUID();
  const trials = trialsOf(receipt, { [TEST_FIELD]: token });
  const silent: string[] = [];
  for (const trial of trials) if (!(await isAnswered(trial, token))) silent.push(trial.event);
  const where = place.project ? ` in ${place.project}` : '';
  if (trials.length > 0 && silent.length === 0)
    return ok(name, `${plural(trials.length, 'hook')}${where} reached the daemon`);
  const detail = trials.length > 0 ? `no answer through ${silent.join(', ')}` : 'none is installed';
  const remedy = process.env.WAYMARK_DISABLE === '1' ? 'Unset WAYMARK_DISABLE.' : `Run \`waymark install ${agent}\`.`;
  return failure(name, detail + where, remedy);
}

export function liveChecks(home: Home): Promise<Check[]> {
  const receipts = readReceipts(home).filter(({ place }) => !place.project || existsSync(place.project));
  return Promise.all(receipts.map(liveCheck));
}
