import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { socketPath } from '../../src/client/address.ts';
import { hostileTexts } from './hostile-texts.ts';
import type { Material } from './material.ts';
import { median, type Row, timed } from './measure.ts';
import type { Stage } from './stage.ts';

const ROUNDS = 400;
/** An agent never sends events back to back, and without a pause each would be timed with the last one's background work. */
const PAUSE_MS = 20;

/** A server that appends what it is sent to a file, syncs it and answers. */
const BARE_SERVER = `
  const fs = require('fs'), [socket, file] = process.argv.slice(1), fd = fs.openSync(file, 'a');
  require('net').createServer((client) => client.on('data', (data) => {
    fs.writeSync(fd, data);
    if (data.at(-1) === 10) { fs.fdatasyncSync(fd); client.write('{"result":{}}\\n'); }
  })).listen(socket, () => console.log());`;

async function lineClient(
  path: string,
): Promise<{ ask(method: string, params: object): Promise<void>; close(): void }> {
  const socket = connect(path);
  await once(socket, 'connect');
  const lines = createInterface({ input: socket });
  return {
    async ask(method, params) {
      socket.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
      const [line] = await once(lines, 'line');
      if (!JSON.parse(line).result) throw new Error(line);
    },
    close: () => socket.destroy(),
  };
}

export async function* recording(stage: Stage, { exchanges }: Material): AsyncGenerator<Row> {
  const path = join(stage.root, 'bare.sock');
  const server = spawn(process.execPath, ['-e', BARE_SERVER, path, join(stage.root, 'bare.log')]);
  await once(server.stdout, 'data');
  const [ours, bare] = [await lineClient(socketPath(stage.home)), await lineClient(path)];
  const session = (round: number): object => stage.session(`recording-${Math.floor(round / 50)}`);
  const exchange = (round: number): Material['exchanges'][number] | undefined => exchanges[round % exchanges.length];
  const requests = {
    recordTool: (round: number) => ({
      call: {
        name: 'Bash',
        id: `${round}`,
        command: `npm test -- case${round}`,
        output: `${exchange(round)?.userText}\nTests: 3 passed`,
      },
    }),
    recordTurn: (round: number) => ({ ...exchange(round), turnKey: `${round}` }),
  };
  try {
    for (const [method, paramsOf] of Object.entries(requests)) {
      const times = new Map([ours, bare].map((client) => [client, [] as number[]]));
      for (let round = 0; round < ROUNDS; round++) {
        for (const [client, samples] of times) {
          await sleep(PAUSE_MS);
          samples.push(await timed(() => client.ask(method, { ...session(round), ...paramsOf(round) })));
        }
        if (method === 'recordTurn') await stage.drain();
      }
      const [ourTime = 0, baseline] = [...times.values()].map(median);
      yield {
        what: `\`${method}\` against a bare round trip and one fsync`,
        ours: ourTime,
        baseline,
        unit: 'ms',
        target: { atMost: 3 },
      };
    }
  } finally {
    for (const client of [ours, bare]) client.close();
    server.kill();
  }
}

/** A linear reader takes at most four times as long for four times the text; a quadratic one, sixteen. */
export async function hostileInput(stage: Stage): Promise<Row> {
  async function slowest(chars: number): Promise<number> {
    const times: number[] = [];
    for (const [piece, text] of hostileTexts(chars)) {
      const toolCalls = [
        { name: 'Bash', command: 'npm test', output: text },
        { name: 'Bash', command: text },
      ];
      const turn = { ...stage.session(`hostile ${chars} ${piece}`), userText: text, assistantText: text, toolCalls };
      times.push(await timed(() => stage.client.request('recordTurn', turn)));
      await stage.client.request('drain', { until: 'keywords' });
    }
    return Math.max(...times);
  }
  const [baseline, ours] = [await slowest(1 << 18), await slowest(1 << 20)];
  return {
    what: 'Slowest hostile turn, 1 MB in every field against 256 KB',
    ours,
    baseline,
    unit: 'ms',
    target: { atMost: 5 },
  };
}
