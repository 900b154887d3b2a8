import type { Socket } from 'node:net';
import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import { ResponseError } from 'vscode-jsonrpc/node';
import { isOverwritten } from '../../base/daemon-build.ts';
import type { Home } from '../../base/home.ts';
import { urgently } from '../../base/pace.ts';
import { VERSION } from '../../base/version.ts';
import { STOPPING, STOPPING_NOTICE } from '../../client/rpc/channel.ts';
import { encodeFrame } from '../../client/rpc/frames.ts';
import { type Handle, serve } from '../../client/rpc/serve.ts';
import { openLog } from '../log.ts';
import { wire } from '../wiring.ts';
import type { Claim } from './claim.ts';

/** How soon a deleted home, a new build or the end of the idle time is noticed. */
const WATCH_MS = 1000;
/** What a shutdown's drain leaves is taken up at the next start, and a successor may be waiting. */
const DRAIN_MS = 10_000;
/** Requests already on their way are told to try again, rather than being cut off. */
const LINGER_MS = 50;
/** The daemon exits this long after it was told to, whatever is still running. */
const EXIT_DEADLINE_MS = 20_000;

/** Runs the daemon until it is idle, told to stop or without a home. Returns the handler for its connections. */
export function reside(home: Home, claim: Claim): (socket: Socket) => void {
  const log = openLog(home);
  const daemon = wire(home, log, () => void stop('asked to'));
  const requests = new Set<Promise<unknown>>();
  /** The connections that asked about `stop`, as every client of ours does first. */
  const ownClients = new Set<Socket>();
  let lastActive = performance.now();
  let isStopping = false;

  function exit(code: number): never {
    claim.release();
    process.exit(code);
  }

  async function stop(reason: string): Promise<void> {
    if (isStopping) return;
    isStopping = true;
    log.info({ reason }, 'stopping');
    for (const socket of ownClients) socket.write(encodeFrame({ jsonrpc: '2.0', method: STOPPING_NOTICE }, 'lines'));
    const orderly = async (): Promise<void> => {
      await Promise.race([Promise.allSettled(requests), sleep(DRAIN_MS / 2)]);
      await daemon.close(DRAIN_MS);
    };
    await Promise.race([orderly(), sleep(EXIT_DEADLINE_MS)]).catch((error) =>
      log.error({ err: error }, 'could not stop in order'),
    );
    setTimeout(exit, LINGER_MS, 0);
  }

  const handle: Handle = async (method, params, cancelled) => {
    if (isStopping && method === 'stop') return { stopping: true };
    if (isStopping) throw new ResponseError(STOPPING, 'The daemon is stopping. Send the request again.');
    const request = daemon.handle(method, params, cancelled);
    requests.add(request);
    return request.finally(() => {
      requests.delete(request);
      lastActive = performance.now();
    });
  };

  setInterval(() => {
    // Draining would bring the deleted home back.
    if (!claim.isHeld()) exit(0);
    if (isOverwritten()) void stop('its files were replaced');
    if (requests.size > 0 || daemon.isBusy()) lastActive = performance.now();
    else if (performance.now() - lastActive >= daemon.idleMs()) void stop('idle');
  }, WATCH_MS);

  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => void stop(signal));
  process.on('unhandledRejection', (error) => log.error({ err: error }, 'unhandled rejection'));
  process.on('uncaughtException', (error) => {
    log.fatal({ err: error }, 'crashed');
    exit(1);
  });
  log.info({ version: VERSION }, 'started');

  return (socket) => {
    // Most connections are hooks, whose request is a turn or two of the event loop behind.
    void urgently(nextTick().then(() => nextTick()));
    socket.on('close', () => ownClients.delete(socket));
    const handleOwn: Handle = (method, ...rest) => {
      if (method === 'stop' && socket.writable) ownClients.add(socket);
      return handle(method, ...rest);
    };
    serve(socket, socket, 'lines', handleOwn).then(
      () => socket.end(),
      () => socket.destroy(),
    );
  };
}
