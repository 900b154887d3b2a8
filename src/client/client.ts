import type { ChildProcess } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf, UserError } from '../base/errors.ts';
import { makePrivateFolder } from '../base/files.ts';
import { findHome, type Home } from '../base/home.ts';
import { packagePath } from '../base/package-path.ts';
import { buildOf } from '../base/version.ts';
import type { MethodName, Params, Result } from '../protocol/methods.ts';
import { Connection, ConnectionLost } from './connection.ts';
import { launchDaemon } from './launch.ts';
import { STOPPING } from './rpc/channel.ts';

/** Room for an old daemon to drain and a new one to start, on a machine under load. */
const START_DEADLINE_MS = 60_000;
const START_POLL_MS = 15;
const DAEMON = packagePath('dist', 'daemon.js');

/** Reaches the home's resident daemon, starting or replacing it as needed. It does not keep that daemon from idling. */
export class Client {
  private connection: Promise<Connection> | undefined;

  constructor(readonly home: Home = findHome()) {}

  request<Name extends MethodName>(method: Name, params: Params<Name>, cancelled?: AbortSignal): Promise<Result<Name>> {
    return this.forward(method, params, cancelled) as Promise<Result<Name>>;
  }

  /** Sends a request unchecked. Requests leave in the order made. */
  async forward(method: string, params: unknown, cancelled?: AbortSignal): Promise<unknown> {
    for (;;) {
      this.connection ??= this.reach();
      const attempt = this.connection;
      const forget = (): void => {
        if (this.connection === attempt) this.connection = undefined;
      };
      const connection = await attempt.catch((error) => {
        forget();
        throw error;
      });
      try {
        if (connection.isOpen) return await connection.request(method, params, cancelled);
      } catch (error) {
        if (codeOf(error) !== STOPPING) throw error;
      }
      await connection.untilClosed();
      forget();
    }
  }

  async isConnected(): Promise<boolean> {
    return (await this.connection?.catch(() => undefined))?.isOpen ?? false;
  }

  async close(): Promise<void> {
    const connection = await this.connection?.catch(() => undefined);
    this.connection = undefined;
    connection?.close();
  }

  private async reach(): Promise<Connection> {
    const deadline = performance.now() + START_DEADLINE_MS;
    const failed = (how: string): UserError =>
      new UserError(`The daemon ${how}. ${join(this.home.logs, 'daemon.log')} may say why.`);
    let launched: ChildProcess | undefined;
    while (performance.now() < deadline) {
      const connection = await Connection.open(this.home);
      if (connection && (await isCurrent(connection, deadline))) return connection;
      if (launched?.exitCode) throw failed('could not start');
      if (!connection && (!launched || launched.exitCode === 0 || launched.signalCode)) launched = launch(this.home);
      await sleep(START_POLL_MS);
    }
    throw failed(`did not answer within ${START_DEADLINE_MS / 1000} s`);
  }
}

function launch(home: Home): ChildProcess {
  try {
    makePrivateFolder(home.root);
    accessSync(home.root, constants.W_OK);
  } catch (cause) {
    const remedy = 'Make it writable, or set WAYMARK_HOME to a folder that is';
    throw new UserError(`The data home ${home.root} cannot be written (${messageOf(cause)}). ${remedy}.`, { cause });
  }
  return launchDaemon(DAEMON, home);
}

/** Asks an older daemon to make way, and waits until one that is leaving has left. */
async function isCurrent(connection: Connection, deadline: number): Promise<boolean> {
  const timer = setTimeout(() => connection.close(), deadline - performance.now());
  try {
    const { stopping } = (await connection.request('stop', { replaceWith: buildOf(DAEMON) })) as Result<'stop'>;
    if (stopping) await connection.untilClosed();
    return !stopping;
  } catch (error) {
    if (error instanceof ConnectionLost) return false;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
