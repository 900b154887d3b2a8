// isolated.mjs SOCKET PORT COMMAND [ARGUMENT...]
// Runs inside a network namespace, where the only thing to reach is the test's model server, relayed from its socket.
import { spawn } from 'node:child_process';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { pipeline } from 'node:stream';

const [socket, port, command, ...args] = process.argv.slice(2);
if (Object.keys(networkInterfaces()).some((name) => name !== 'lo')) throw new Error('not a loopback-only namespace');

const relay = createServer((client) => pipeline(client, connect(socket), client, () => {}));
relay.listen(Number(port), '127.0.0.1', () => {
  const child = spawn(command, args, { stdio: 'inherit', timeout: 240_000, killSignal: 'SIGKILL' });
  child.on('exit', (code) => process.exit(code ?? 1));
});
