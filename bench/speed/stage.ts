import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from 'shell-quote';
import { hookCommand } from '../../src/agents/setup/commands.ts';
import { systemPerl } from '../../src/agents/setup/install.ts';
import { findHome, type Home } from '../../src/base/home.ts';
import { packagePath } from '../../src/base/package-path.ts';
import { Client } from '../../src/client/client.ts';
import { Connection } from '../../src/client/connection.ts';
import { megabytesOf, shell } from './measure.ts';

/** A scratch data home and its daemon. */
export class Stage {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'waymark-bench-')));
  readonly home: Home = findHome({ ...process.env, WAYMARK_HOME: join(this.root, 'home') });
  readonly client = new Client(this.home);
  readonly env = { WAYMARK_HOME: this.home.root, WAYMARK_MODELS: this.home.models };
  /** The project that requests are about. */
  directory = join(this.root, 'project');

  constructor() {
    mkdirSync(this.directory);
  }

  session(agentSessionId: string): { directory: string; agentKind: string; agentSessionId: string } {
    return { directory: this.directory, agentKind: 'claude', agentSessionId };
  }

  /** Resolves when the models are loaded and no work is left. */
  async warm(): Promise<void> {
    for (;;) {
      const { modelsReady, modelsState, problems } = await this.client.request('status', { warm: true });
      if (modelsState === 'unavailable') throw new Error(problems.join(' '));
      if (modelsReady) break;
      await sleep(50);
    }
    await this.drain();
  }

  async drain(): Promise<void> {
    if ((await this.client.request('drain', {})).pending > 0) throw new Error('The daemon did not drain.');
  }

  /** Runs the command that `waymark install` gives Claude Code. */
  hook(event: string, payload: object): Promise<void> {
    const runtime = {
      node: process.execPath,
      dist: packagePath('dist'),
      home: this.home.root,
      platform: process.platform,
      perl: systemPerl(),
    };
    return shell(hookCommand(runtime, 'claude', event), JSON.stringify({ cwd: this.directory, ...payload }));
  }

  cli(args: string[], more: Record<string, string> = {}): Promise<void> {
    const command = quote([process.execPath, packagePath('dist', 'cli.js'), ...args]);
    return shell(`cd ${quote([this.directory])} && exec ${command}`, '', { ...this.env, ...more });
  }

  /** The daemon's pid and its children's. */
  async pids(): Promise<number[]> {
    const { pid } = await this.client.request('status', {});
    const rows = `${execFileSync('ps', ['-A', '-o', 'pid=,ppid='])}`
      .trim()
      .split('\n')
      .map((row) => row.trim().split(/\s+/).map(Number));
    return [pid, ...rows.flatMap(([child = 0, parent]) => (parent === pid ? child : []))];
  }

  /** The resident memory of the daemon and its children together. */
  async megabytes(): Promise<number> {
    return megabytesOf(await this.pids());
  }

  async stop(): Promise<void> {
    const connection = await Connection.open(this.home);
    await connection?.request('stop', {});
    await connection?.untilClosed();
  }

  async close(): Promise<void> {
    await this.stop();
    rmSync(this.root, { recursive: true, force: true });
  }
}

export async function onStage<T>(action: (stage: Stage) => Promise<T>): Promise<T> {
  const stage = new Stage();
  return action(stage).finally(() => stage.close());
}
