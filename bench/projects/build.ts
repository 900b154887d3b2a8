import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { BenchError } from './files.ts';

/** The build to measure, and where it runs. */
export interface Installation {
  cli: string;
  models: string;
  home: string;
  checkout: string;
  /** Takes the build's stderr, which may quote a session. */
  log: string;
}

/** A running build, reached only through its documented commands and methods. */
export interface Build {
  home: string;
  checkout: string;
  /** Runs a command in the checkout, and gives its stdout. */
  run(...args: string[]): Promise<string>;
  /** Calls a method in the checkout's workspace. */
  request<T>(method: string, params?: object): Promise<T>;
  drain(): Promise<void>;
}

const POLL_MS = 50;
/** Allows for the first download of the models. */
const WARM_UP_MS = 10 * 60_000;
/** A drain gives up after two minutes without progress, which a busy machine can cause once or twice. */
const DRAIN_TRIES = 3;

/** The user's folder is a scratch one too, so that no build finds real agents, their memory or an API key. */
function environment({ home, models }: Installation): NodeJS.ProcessEnv {
  const { PATH, HF_ENDPOINT, TMPDIR } = process.env;
  return { PATH, HF_ENDPOINT, TMPDIR, TZ: 'UTC', HOME: join(home, 'user'), WAYMARK_HOME: home, WAYMARK_MODELS: models };
}

async function warmUp(build: Build): Promise<void> {
  for (const deadline = Date.now() + WARM_UP_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const status = await build.request<{ modelsReady: boolean; modelsState: string }>('status', { warm: true });
    if (status.modelsReady) return;
    if (status.modelsState === 'unavailable') break;
  }
  throw new BenchError('The models did not load. Set WAYMARK_MODELS to a folder that holds them.');
}

/** Starts the build with its models warm, and stops its daemon whatever becomes of `use`, unless it `mayStay`. */
export async function withBuild<T>(
  installation: Installation,
  use: (build: Build) => Promise<T>,
  mayStay = (): boolean => false,
): Promise<T> {
  const { cli, home, checkout, log } = installation;
  mkdirSync(join(home, 'user'), { recursive: true, mode: 0o700 });
  const options = { cwd: checkout, env: environment(installation) };
  const start = (args: string[]) => {
    const child = spawn(process.execPath, [cli, ...args], options);
    child.stderr.on('data', (chunk: Buffer) => appendFileSync(log, chunk));
    return { child, closed: once(child, 'close') };
  };
  const stop = (): void => void spawnSync(process.execPath, [cli, 'daemon', 'stop'], { ...options, stdio: 'ignore' });

  const bridge = start(['daemon']);
  const connection = createMessageConnection(bridge.child.stdout, bridge.child.stdin);
  connection.onClose(() => connection.dispose());
  connection.listen();
  const build: Build = {
    home,
    checkout,
    async run(...args) {
      const { child, closed } = start(args);
      child.stdin.end();
      const [output, [status]] = await Promise.all([text(child.stdout), closed]);
      if (status !== 0) throw new BenchError(`\`${args[0]}\` exited with ${status}; see ${log}.`);
      return output;
    },
    request: (method, params) => connection.sendRequest(method, { directory: checkout, ...params }),
    async drain() {
      for (let tries = 0; tries < DRAIN_TRIES; tries++) {
        if ((await build.request<{ pending: number }>('drain')).pending === 0) return;
      }
      throw new BenchError(`The daemon did not finish its background work; see ${log}.`);
    },
  };

  process.once('exit', stop);
  try {
    await warmUp(build);
    return await use(build);
  } finally {
    bridge.child.stdin.end();
    await bridge.closed;
    process.off('exit', stop);
    if (!mayStay()) stop();
  }
}
