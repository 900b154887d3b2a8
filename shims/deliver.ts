import type { Socket } from 'node:net';
import { join } from 'node:path';
import type { Home } from '../src/base/home.ts';
import { isToolEvent } from '../src/base/hook-wait.ts';
import { builtMs, VERSION } from '../src/base/version.ts';
import type { Delivery, HookAnswer } from '../src/protocol/hooks.ts';
import { answerIn, DAEMON_ABSENT, failure, requestLine } from './delivery.ts';
import { patience, sleep } from './patience.ts';
import { exchange, open } from './socket.ts';

const RECONNECT_MS = 15;

/** The data home, and the package's folder of built files. */
export interface Installation {
  home: Home;
  dist: string;
}

export const fallback = (dist: string): typeof import('./fallback.ts') => require(join(dist, 'fallback.cjs'));

async function launch({ home, dist }: Installation, script: string): Promise<void> {
  const { launchOnce } = await import('./launch-once.ts');
  launchOnce(join(dist, script), home);
}

/** Starts the daemon if need be. A tool's hook has no time to wait for it, and a session's end no need. */
async function reach(at: Installation, event: string): Promise<Socket> {
  let socket = await open(at.home);
  if (socket) return socket;
  await launch(at, 'daemon.js');
  if (isToolEvent(event) || /end$/i.test(event)) throw failure(DAEMON_ABSENT);
  while (!socket) {
    await sleep(RECONNECT_MS);
    socket = await open(at.home);
  }
  return socket;
}

function isOutdated(daemon: HookAnswer, dist: string): boolean {
  if (daemon.version !== VERSION) return fallback(dist).isNewer(VERSION, daemon.version);
  return daemon.builtMs !== undefined && daemon.builtMs < builtMs(join(dist, 'daemon.js'));
}

/** What the client is to be told. A delivery that the daemon does not answer in time is spooled, and gets nothing. */
export async function deliver(at: Installation, delivery: Required<Delivery>): Promise<object[]> {
  const reaching = reach(at, delivery.event);
  const ask = async (): Promise<HookAnswer> => {
    const answer = answerIn(await exchange(await reaching, requestLine(1, 'hook', delivery)));
    if (isOutdated(answer, at.dist)) await launch(at, 'hook.cjs');
    return answer;
  };
  try {
    return (await patience(at.home, delivery, ask())).replies;
  } catch (error) {
    fallback(at.dist).keepForLater(at.home, delivery, error);
    return [];
  } finally {
    reaching.then(
      (socket) => setImmediate(() => socket.destroy()),
      () => {},
    );
  }
}
