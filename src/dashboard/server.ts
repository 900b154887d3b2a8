import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { ErrorCodes } from 'vscode-jsonrpc/node';
import { codeOf, messageOf, UserError } from '../base/errors.ts';
import type { Client } from '../client/client.ts';
import { isForeign, isSecret, newSecret, tokenOf } from './access.ts';
import { PAGE_METHODS } from './api.ts';
import { pageDocument } from './document.ts';

export interface Dashboard {
  /** Holds the token, and works until the server closes. */
  url: string;
  /** Works once. It is the one to hand to a browser, whose arguments other users of the machine can read. */
  launchUrl: string;
  close(): Promise<void>;
}

export interface DashboardOptions {
  /** The page opens on this folder's workspace. */
  directory: string;
  port?: number;
}

interface Reply {
  status: number;
  body: string;
  headers: Record<string, string>;
}

const HOST = '127.0.0.1';
/** Tried first, so that bookmarks outlive a run. */
const USUAL_PORT = 7461;
/** The page's largest request is a search. */
const MAX_BODY_BYTES = 64 << 10;
const MAX_CONNECTIONS = 64;

function reply(status: number, value: unknown): Reply {
  return { status, body: JSON.stringify(value), headers: { 'content-type': 'application/json' } };
}

const refuse = (status: number, error: string): Reply => reply(status, { error });

async function call(client: Client, method: string, request: IncomingMessage, gone: AbortSignal): Promise<Reply> {
  if (!PAGE_METHODS.some((name) => name === method)) return refuse(404, 'There is no such method.');
  if (request.method !== 'POST') return refuse(405, 'Expected a POST.');
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES))
    return refuse(413, `Expected a Content-Length of at most ${MAX_BODY_BYTES} bytes.`);
  const params = await json(request).catch(() => undefined);
  if (typeof params !== 'object' || params === null) return refuse(400, 'Expected a JSON object.');
  try {
    // Mining workflows can spend the user's LLM tokens, which looking at a page must not.
    return reply(
      200,
      await client.forward(method, method === 'workflows' ? { ...params, mine: 'if-free' } : params, gone),
    );
  } catch (error) {
    return refuse(codeOf(error) === ErrorCodes.InvalidParams ? 400 : 500, messageOf(error));
  }
}

async function listen(server: Server, port: number | undefined): Promise<number> {
  try {
    await once(server.listen(port ?? USUAL_PORT, HOST), 'listening');
    return (server.address() as AddressInfo).port;
  } catch (cause) {
    if (port === undefined) return listen(server, 0);
    const reason = codeOf(cause) === 'EADDRINUSE' ? 'is in use' : `cannot be used (${messageOf(cause)})`;
    throw new UserError(`Port ${port} ${reason}. Name another with --port, or leave that out.`, { cause });
  }
}

/** Serves the page on loopback, and passes its requests to the daemon. */
export async function serveDashboard(client: Client, { directory, port }: DashboardOptions): Promise<Dashboard> {
  const { html, policy } = pageDocument('app');
  const token = newSecret();
  const tickets = new Set([newSecret()]);

  async function route(request: IncomingMessage, gone: AbortSignal): Promise<Reply> {
    if (isForeign(request)) return refuse(403, 'Requests from other sites are refused.');
    const url = new URL(request.url ?? '/', `http://${HOST}`);
    if (tickets.delete(url.searchParams.get('ticket') ?? ''))
      return { status: 303, body: '', headers: { location: `/?token=${token}` } };
    const isAllowed = isSecret(tokenOf(request, url), token);
    // The page holds no data. It goes out with a refusal too, so that a bookmark can use a token the browser has kept.
    if (url.pathname === '/')
      return { status: isAllowed ? 200 : 401, body: html, headers: { 'content-type': 'text/html; charset=utf-8' } };
    if (!isAllowed) return refuse(401, 'The token is missing or wrong. Open the address that `waymark ui` printed.');
    if (url.pathname === '/api/here') return reply(200, { directory });
    return call(client, /^\/api\/(\w+)$/.exec(url.pathname)?.[1] ?? '', request, gone);
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const gone = new AbortController();
    response.on('close', () => gone.abort());
    const { status, body, headers } = await route(request, gone.signal).catch(() => refuse(400, 'Bad request.'));
    response.writeHead(status, {
      ...headers,
      'content-security-policy': `${policy}; frame-ancestors 'none'`,
      'cache-control': 'no-store',
      'referrer-policy': 'same-origin',
      'x-content-type-options': 'nosniff',
      'cross-origin-resource-policy': 'same-origin',
    });
    response.end(body);
  }

  const server = createServer(answer);
  server.maxConnections = MAX_CONNECTIONS;
  const origin = `http://${HOST}:${await listen(server, port)}`;
  return {
    url: `${origin}/?token=${token}`,
    launchUrl: `${origin}/?ticket=${[...tickets][0]}`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
