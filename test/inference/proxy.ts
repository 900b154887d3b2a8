import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { pipeline } from 'node:stream';
import { onTestFinished } from 'vitest';
import { setVariable } from './surroundings.ts';

/** Sets a proxy on loopback whose every tunnel leads to the test's own server. Returns the hosts asked for. */
export async function startProxy(serverUrl: string): Promise<string[]> {
  const tunnels: string[] = [];
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(request.url ?? '');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(Number(new URL(serverUrl).port), '127.0.0.1'), socket, () => {});
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  for (const name of ['no_proxy', 'NO_PROXY']) setVariable(name, '');
  setVariable('http_proxy', `127.0.0.1:${(proxy.address() as AddressInfo).port}`);
  return tunnels;
}
