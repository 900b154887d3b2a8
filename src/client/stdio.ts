import { ResponseError } from 'vscode-jsonrpc/node';
import { messageOf } from '../base/errors.ts';
import type { Client } from './client.ts';
import { FAILED } from './rpc/channel.ts';
import type { Framing } from './rpc/frames.ts';
import { type Handle, serve } from './rpc/serve.ts';

/** Covers the first download of the models. The resident daemon goes on with whatever is left. */
const DRAIN_AT_END_MS = 60_000;
/** A process that was signalled is expected to go soon. */
const DRAIN_ON_SIGNAL_MS = 10_000;

/** Offers the resident daemon's whole protocol on this process's stdio, and drains when the input ends. */
export async function serveStdio(client: Client, framing: Framing): Promise<void> {
  const forward: Handle = async (method, params, cancelled) => {
    try {
      return await client.forward(method, params, cancelled);
    } catch (error) {
      throw error instanceof ResponseError ? error : new ResponseError(FAILED, messageOf(error));
    }
  };
  const drain = async (timeoutMs: number): Promise<void> => {
    // A daemon that has gone is not started again just to be told goodbye.
    if (await client.isConnected()) await client.request('drain', { timeoutMs });
  };

  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.once(signal, () => void drain(DRAIN_ON_SIGNAL_MS).finally(() => process.exit(0)));
  }
  await serve(process.stdin, process.stdout, framing, forward);
  await drain(DRAIN_AT_END_MS);
}
