import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { afterAll, expect, onTestFinished } from 'vitest';
import { findHome, type Home } from '../../src/base/home.ts';
import { packagePath } from '../../src/base/package-path.ts';
import { Client } from '../../src/client/client.ts';
import { Connection } from '../../src/client/connection.ts';
import { SHARED_MODELS } from '../inference/real-models.ts';

export const CLI = packagePath('dist', 'cli.js');
export const EVENTUALLY = { timeout: 120_000, interval: 50 };

interface SandboxOptions {
  /** False: an empty model cache and no downloads, as on a machine that is offline. It is also much quicker. */
  models?: boolean;
  settings?: Record<string, unknown>;
}

/** A scratch user with a data home and a git project, served by the real daemon. */
export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'waymark-test-')));
  readonly project = join(this.root, 'project');
  readonly env: Record<string, string>;
  readonly home: Home;
  readonly client: Client;
  readonly request: Client['request'];

  constructor(private readonly options: SandboxOptions = {}) {
    const { PATH = '', NODE_EXTRA_CA_CERTS } = process.env;
    this.env = {
      PATH,
      HOME: join(this.root, 'user'),
      WAYMARK_HOME: join(this.root, 'data'),
      WAYMARK_MODELS: options.models === false ? join(this.root, 'no-models') : SHARED_MODELS,
      ...(NODE_EXTRA_CA_CERTS && options.models !== false && { NODE_EXTRA_CA_CERTS }),
    };
    this.home = findHome(this.env);
    this.client = new Client(this.home);
    this.request = this.client.request.bind(this.client);
    mkdirSync(join(this.root, 'user'));
    this.configure(options.settings ?? {});
    this.repository('project');
  }

  /** The fields that every event takes. */
  session(agentSessionId: string, agentKind = 'claude') {
    return { directory: this.project, agentKind, agentSessionId };
  }

  configure(settings: Record<string, unknown>) {
    const offline = this.options.models === false && { models: { download: false } };
    // Should a test die without cleaning up, its daemon soon leaves by itself.
    this.write(this.home.config, JSON.stringify({ daemon: { idleMinutes: 5 }, ...offline, ...settings }));
  }

  /** Writes a file, by default inside the project. */
  write(path: string, content: string | Buffer) {
    const file = path.startsWith(this.root) ? path : join(this.project, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  git(args: string[], cwd = this.project) {
    const identity = ['-c', 'user.name=dev', '-c', 'user.email=dev@example.com'];
    return execFileSync('git', [...identity, ...args], { cwd, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  /** Makes a repository with one commit, unrelated to any other. */
  repository(name: string) {
    const folder = join(this.root, name);
    this.write(join(folder, 'README.md'), `${folder}\n`);
    for (const args of [
      ['init', '-qb', 'main'],
      ['add', '.'],
      ['commit', '-qm', 'Start'],
    ])
      this.git(args, folder);
    return folder;
  }

  spawn(args: string[], { cwd = this.project, env = {} } = {}) {
    return spawn(process.execPath, [CLI, ...args], { cwd, env: { ...this.env, ...env } });
  }

  /** Runs the built CLI to its end. */
  async cli(
    args: string[],
    { input = '', ...options }: { input?: string | Buffer; cwd?: string; env?: Record<string, string> } = {},
  ) {
    const child = this.spawn(args, options);
    child.stdin.on('error', () => {}).end(input);
    const exited = new Promise<number | null>((resolve) => child.on('close', resolve));
    const [stdout, stderr, code] = await Promise.all([text(child.stdout), text(child.stderr), exited]);
    return { stdout, stderr, code };
  }

  /** Runs a command that must succeed, with `--json`, and parses what it prints. */
  async json(...args: string[]) {
    const { stdout, stderr, code } = await this.cli([...args, '--json']);
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  }

  async drain() {
    const { pending } = await this.request('drain', {});
    if (pending > 0) throw new Error(`${pending} pending: ${(await this.request('status', {})).problems.join(' ')}`);
  }

  /** Waits until the models are loaded. */
  async warm() {
    await expect.poll(async () => (await this.request('status', { warm: true })).modelsReady, EVENTUALLY).toBe(true);
  }

  /** Every capsule of every workspace, oldest first, once all is drained. */
  async capsules() {
    await this.drain();
    return this.json('export', '--all');
  }

  /** The files of the data home that hold a text, compressed ones included. LanceDB's cannot be read this way. */
  filesHolding(needle: string) {
    const entries = readdirSync(this.home.root, { recursive: true, withFileTypes: true });
    const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
    return files.filter((file) => {
      try {
        return (file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file)).includes(needle);
      } catch (error) {
        // The running daemon has renamed a temporary file since the listing.
        if ((error as NodeJS.ErrnoException).code === 'ENOENT') return false;
        throw error;
      }
    });
  }

  /** Stops the daemon in order. The next request starts another. */
  async stop() {
    const connection = await Connection.open(this.home);
    await connection?.request('stop', {}).catch(() => {});
    await connection?.untilClosed();
    await this.client.close();
  }

  /** Ends the daemon with SIGKILL. */
  async kill() {
    const connection = await Connection.open(this.home);
    if (!connection) return;
    const { pid } = (await connection.request('status', {})) as { pid: number };
    process.kill(pid, 'SIGKILL');
    await connection.untilClosed();
    await this.client.close();
  }

  async close() {
    await this.kill().catch(() => this.stop());
    // A daemon that a hook started may still be on its way out, and `rmSync` retries without listing again.
    await rm(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A sandbox for the running test. */
export function sandbox(options?: SandboxOptions) {
  const box = new Sandbox(options);
  onTestFinished(() => box.close());
  return box;
}

/** A sandbox for all the tests of a file or a `describe`. */
export function sharedSandbox(options?: SandboxOptions) {
  const box = new Sandbox(options);
  afterAll(() => box.close());
  return box;
}
