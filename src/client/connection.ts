import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { CancellationTokenSource, ErrorCodes, ResponseError } from 'vscode-jsonrpc/node';
import { UserError } from '../base/errors.ts';
import type { Home } from '../base/home.ts';
import { socketPath } from './address.ts';
import { ensureNotInUseElsewhere } from './lease.ts';
import { openChannel, STOPPING_NOTICE } from './rpc/channel.ts';
import { encodeFrame } from './rpc/frames.ts';

/** The daemon went away with a request unanswered, which may or may not have been carried out. */
export class ConnectionLost extends UserError {}

/** One connection to a resident daemon. It keeps the process alive only while a request is waiting. */
export class Connection {
  /** Resolves when the daemon, or `close`, has ended it. */
  readonly closed: Promise<void>;
  private readonly channel = openChannel((message) => this.socket.write(encodeFrame(message, 'lines')));
  private waiting = 0;
  private isLeaving = false;

  /** Undefined when no daemon is listening. Throws when the home's daemon is on another machine. */
  static async open(home: Home): Promise<Connection | undefined> {
    const socket = connect(socketPath(home));
    return once(socket, 'connect').then(
      () => new Connection(socket),
      () => ensureNotInUseElsewhere(home).then(() => undefined),
    );
  }

  private constructor(private readonly socket: Socket) {
    const { connection, receive } = this.channel;
    createInterface({ input: socket })
      .on('line', (line) => {
        try {
          receive(JSON.parse(line));
        } catch {
          socket.destroy();
        }
      })
      .on('error', () => socket.destroy());
    this.closed = new Promise((resolve) => socket.on('close', () => resolve()));
    connection.onNotification(STOPPING_NOTICE, () => {
      this.isLeaving = true;
    });
    connection.listen();
    // vscode-jsonrpc hands over one queued response per turn of the event loop; those received must get theirs first.
    void this.closed.then(async () => {
      for (let turns = this.waiting; turns > 0; turns--) await new Promise(setImmediate);
      connection.dispose();
    });
  }

  get isOpen(): boolean {
    return this.socket.writable && !this.isLeaving;
  }

  async request(method: string, params: unknown, cancelled?: AbortSignal): Promise<unknown> {
    const source = new CancellationTokenSource();
    const cancel = (): void => source.cancel();
    cancelled?.addEventListener('abort', cancel);
    if (this.waiting++ === 0) this.socket.ref();
    try {
      return await this.channel.connection.sendRequest(method, params, source.token);
    } catch (cause) {
      if (cause instanceof ResponseError && cause.code !== ErrorCodes.PendingResponseRejected) throw cause;
      throw new ConnectionLost('The daemon stopped before it answered. Try again; `waymark doctor` shows its state.', {
        cause,
      });
    } finally {
      cancelled?.removeEventListener('abort', cancel);
      if (--this.waiting === 0) this.socket.unref();
    }
  }

  /** Keeps the process alive until the daemon has exited. */
  untilClosed(): Promise<void> {
    this.socket.ref();
    return this.closed;
  }

  close(): void {
    this.socket.destroy();
  }
}
