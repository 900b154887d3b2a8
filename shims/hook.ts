import { writeSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { findHome, type Home } from '../src/base/home.ts';
import { builtMs, VERSION } from '../src/base/version.ts';
import type { AgentName, Delivery, HookAnswer } from '../src/protocol/hooks.ts';
import { answerIn, DAEMON_ABSENT, failure, newDelivery, requestLine } from './delivery.ts';
import { isToolEvent, patience, sleep } from './patience.ts';
import { readPayload } from './read-payload.ts';
import { exchange, open } from './socket.ts';

// hook.cjs AGENT EVENT [--waymark-home FOLDER] [--models FOLDER]
// With no arguments it replaces an older daemon, which takes longer than a hook can stay.
// It runs on every tool call, so whatever only a failure needs is imported when that happens.

const DAEMON = join(__dirname, 'daemon.js');
const RECONNECT_MS = 15;

const fallback = (): typeof import('./fallback.ts') => require(join(__dirname, 'fallback.cjs'));

function option(name: string): string | undefined {
  const at = process.argv.indexOf(name);
  return at < 0 ? undefined : process.argv[at + 1];
}

async function launch(script: string, home: Home): Promise<void> {
  const { launchOnce } = await import('./launch-once.ts');
  launchOnce(script, home);
}

/** Starts the daemon if need be. A tool's hook has no time to wait for it, and a session's end no need. */
async function reach(home: Home, event: string): Promise<Socket> {
  let socket = await open(home);
  if (socket) return socket;
  await launch(DAEMON, home);
  if (isToolEvent(event) || /end$/i.test(event)) throw failure(DAEMON_ABSENT);
  while (!socket) {
    await sleep(RECONNECT_MS);
    socket = await open(home);
  }
  return socket;
}

function isOutdated(daemon: HookAnswer): boolean {
  if (daemon.version !== VERSION) return fallback().isNewer(VERSION, daemon.version);
  return daemon.builtMs !== undefined && daemon.builtMs < builtMs(DAEMON);
}

async function ask(home: Home, delivery: Delivery): Promise<HookAnswer> {
  const socket = await reach(home, delivery.event);
  const answer = answerIn(await exchange(socket, requestLine(1, 'hook', delivery)));
  if (isOutdated(answer)) await launch(__filename, home);
  return answer;
}

async function main(): Promise<void> {
  if (process.env.WAYMARK_DISABLE === '1') return;
  process.env.WAYMARK_HOME = option('--waymark-home') ?? process.env.WAYMARK_HOME ?? '';
  process.env.WAYMARK_MODELS = option('--models') ?? process.env.WAYMARK_MODELS ?? '';
  const home = findHome();
  const [agent = '', event = ''] = process.argv.slice(2);
  if (!agent) return (await import('./replace-daemon.ts')).replaceDaemon(DAEMON, home);
  const delivery = newDelivery(agent as AgentName, event);
  try {
    delivery.payload = await readPayload(delivery.deadlineMs);
    const { replies } = await Promise.race([ask(home, delivery), patience(home, delivery)]);
    if (replies.length > 0) writeSync(1, replies.map((reply) => `${JSON.stringify(reply)}\n`).join(''));
  } catch (error) {
    fallback().keepForLater(home, delivery, error);
  }
}

const exit = (): never => process.exit(0);
process.on('uncaughtException', exit);
main().then(exit, exit);
