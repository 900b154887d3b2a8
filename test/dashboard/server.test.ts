import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { EVENTUALLY, sharedSandbox } from '../support/sandbox.ts';
import { type Served, serve } from './support.ts';

const box = sharedSandbox({ models: false });
let ui: Served;

beforeAll(async () => {
  await box.request('note', { directory: box.project, text: 'Invoices are numbered by year' });
  ui = await serve(box);
});
afterAll(() => ui.stop());

/** Unlike `fetch`, it lets a test choose the Host header. */
async function send(path: string, headers: OutgoingHttpHeaders = {}, body?: string) {
  const outgoing = request(new URL(path, ui.url), { method: body === undefined ? 'GET' : 'POST', headers });
  const [response] = (await once(outgoing.end(body), 'response')) as [IncomingMessage];
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

const call = (method: string, body = '{"all":true}', headers = {}) =>
  send(`/api/${method}`, { authorization: `Bearer ${ui.token}`, ...headers }, body);

describe('the dashboard server', () => {
  it('prints a loopback address that serves the page under a strict policy', async () => {
    expect(ui.url.hostname).toBe('127.0.0.1');
    const { status, headers } = await send(ui.url.href);
    expect(status).toBe(200);
    expect(headers['content-security-policy']).toMatch(/^default-src 'none';.*frame-ancestors 'none'$/);
    expect(headers['content-security-policy']).not.toContain('unsafe');
    expect(headers['set-cookie']).toBeUndefined();
  });

  it('passes a request with the token to the daemon', async () => {
    const { status, body } = await call('list', undefined, { origin: ui.url.origin });
    expect(status).toBe(200);
    expect(body).toContain('numbered by year');
  });

  it.each([
    ['no token', {}],
    ['a wrong token', { authorization: `Bearer ${'0'.repeat(48)}` }],
    ['an empty token', { authorization: 'Bearer ' }],
  ])('refuses %s, and gives away neither data nor the token', async (_, headers) => {
    for (const response of [await send('/api/list', headers, '{"all":true}'), await send('/?ticket=', headers)]) {
      expect(response.status).toBe(401);
      expect(JSON.stringify(response)).not.toMatch(new RegExp(`numbered by year|${ui.token}`));
    }
  });

  it.each([
    { host: 'example.com' },
    { host: '127.0.0.1.example.com' },
    { origin: 'https://example.com' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
  ])('refuses the foreign header %o even with the token', async (headers) => {
    expect((await call('list', undefined, headers)).status).toBe(403);
    expect((await send(ui.url.href, headers)).status).toBe(403);
  });

  it.each(['stop', 'ingest', 'recordTurn', 'answer', 'constructor'])('does not pass on %s', async (method) => {
    expect((await call(method)).status).toBe(404);
  });

  it('says what is wrong with a bad request, and goes on serving', async () => {
    expect((await send(`/api/forget?token=${ui.token}`)).status).toBe(405);
    expect((await call('list', '{"all":')).status).toBe(400);
    expect((await call('query', JSON.stringify({ text: 'x'.repeat(70_000) }))).status).toBe(413);
    expect(await call('list', '{"all":true,"limit":0}')).toMatchObject({
      status: 400,
      body: expect.stringContaining('limit'),
    });
    expect((await call('list')).status).toBe(200);
  });
});

describe('waymark ui', () => {
  it.each(['SIGINT', 'SIGTERM'] as const)('has a token of its own, and ends cleanly on %s', async (signal) => {
    const other = await serve(box, ['ui', '--no-open', '--json']);
    expect(other.token).not.toBe(ui.token);
    expect((await fetch(other.url)).status).toBe(200);
    expect(await other.stop(signal)).toBe(0);
  });

  it('names a port that is in use or out of range', async () => {
    const taken = await box.cli(['ui', '--no-open', '--port', ui.url.port]);
    expect(taken).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(`Port ${ui.url.port} is in use`),
    });
    expect((await box.cli(['ui', '--port', '70000'])).code).toBe(2);
  });

  it.runIf(process.platform === 'linux')(
    'hands the browser an address that works once and holds no token',
    async () => {
      const opened = join(box.root, 'opened');
      const opener = box.write(
        join(box.root, 'bin', 'xdg-open'),
        `#!/bin/sh\necho "$1" > ${opened}.new; mv ${opened}.new ${opened}\n`,
      );
      chmodSync(opener, 0o755);
      const other = await serve(box, ['ui', '--port', '0'], { PATH: `${dirname(opener)}:${box.env.PATH}` });
      onTestFinished(async () => void (await other.stop()));
      await expect.poll(() => existsSync(opened), EVENTUALLY).toBe(true);
      const address = readFileSync(opened, 'utf8').trim();
      expect(address).not.toContain(other.token);
      expect((await fetch(address)).url).toBe(other.url.href);
      expect((await fetch(address)).status).toBe(401);
    },
  );
});
