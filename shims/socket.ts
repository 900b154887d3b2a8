import { connect, type Socket } from 'node:net';
import type { Home } from '../src/base/home.ts';
import { socketPath } from '../src/client/address.ts';
import type { Response } from './delivery.ts';

/** An answer holds a note or two; anything this long is not one. */
const ANSWER_LIMIT = 256 * 1024;

/** Undefined when no daemon is listening. */
export function open(home: Home): Promise<Socket | undefined> {
  return new Promise((resolve) => {
    const socket = connect(socketPath(home), () => resolve(socket));
    socket.on('error', () => resolve(undefined));
  });
}

/** Sends one line and reads one back. */
export async function exchange(socket: Socket, line: string): Promise<Response | null> {
  const answer = await new Promise<string>((resolve, reject) => {
    let received = '';
    socket.setEncoding('utf8').on('close', () => reject(new Error('the daemon closed the connection')));
    socket.on('data', (chunk: string) => {
      received += chunk;
      if (chunk.includes('\n') || received.length > ANSWER_LIMIT) resolve(received);
    });
    socket.write(line);
  });
  try {
    return JSON.parse(answer);
  } catch {
    return null;
  }
}
