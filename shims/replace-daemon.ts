import type { Home } from '../src/base/home.ts';
import { buildOf } from '../src/base/version.ts';
import { launchDaemon } from '../src/client/launch.ts';
import { requestLine } from './delivery.ts';
import { exchange, open } from './socket.ts';

/** A daemon that agrees to stop has left well within this time. */
const LEAVE_MS = 30_000;

/** Starts this build's daemon as soon as the older one has left, before an older client can start its own again. */
export async function replaceDaemon(script: string, home: Home): Promise<void> {
  const socket = await open(home);
  if (!socket) return;
  const closed = new Promise((resolve) => socket.on('close', resolve).setTimeout(LEAVE_MS, () => socket.destroy()));
  const response = await exchange(socket, requestLine(1, 'stop', { replaceWith: buildOf(script) }));
  if (response?.result?.stopping === false) return;
  await closed;
  launchDaemon(script, home);
}
