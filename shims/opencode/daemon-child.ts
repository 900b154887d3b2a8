import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import type { Invocation } from '../../src/agents/setup/commands.ts';
import { type Response, requestLine } from '../delivery.ts';

/** A child that dies as it starts is not started afresh by every tool call. */
const RESTART_AFTER_MS = 3000;
/** With this many requests unanswered the child is hung, and is replaced. */
const UNANSWERED_LIMIT = 32;
/** Quitting OpenCode waits no longer than this for the drain, which the resident daemon finishes anyway. */
const DRAIN_WAIT_MS = 1500;

interface Waiting {
  resolve(response: Response): void;
  reject(error: Error): void;
}

/** `waymark daemon` as a child process, spoken to in lines of JSON-RPC and restarted when it dies. */
export class DaemonChild {
  readonly #invocation: Invocation;
  readonly #waiting = new Map<unknown, Waiting>();
  #child: ChildProcessByStdio<Writable, Readable, null> | undefined;
  #startedMs = 0;
  #lastId = 0;

  constructor(invocation: Invocation) {
    this.#invocation = invocation;
    this.#start();
  }

  /** Has no deadline of its own. */
  request(method: string, params: object): Promise<Response> {
    if (this.#waiting.size >= UNANSWERED_LIMIT) this.#abandon(new Error('the daemon hung'));
    if (!this.#child && Date.now() - this.#startedMs >= RESTART_AFTER_MS) this.#start();
    return new Promise((resolve, reject) => {
      if (!this.#child) return reject(new Error('`waymark daemon` exits as soon as it starts'));
      this.#waiting.set(++this.#lastId, { resolve, reject });
      this.#child.stdin.write(requestLine(this.#lastId, method, params));
    });
  }

  /** The end of its input makes the child drain and exit. */
  async close(): Promise<void> {
    const child = this.#child;
    if (!child) return;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, DRAIN_WAIT_MS);
      child.once('exit', () => {
        clearTimeout(timer);
        resolve();
      });
      child.stdin.end();
    });
    this.#abandon(new Error('OpenCode is closing'));
  }

  #start(): void {
    const { command, args, env } = this.#invocation;
    this.#startedMs = Date.now();
    // The Node that installed Waymark may be gone, and `process.execPath` here is OpenCode itself.
    const child = spawn(existsSync(command) ? command : 'node', args, {
      env: { ...process.env, ...env },
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
    });
    this.#child = child;
    const lost = (error: Error): void => {
      if (this.#child === child) this.#abandon(error);
    };
    child.on('error', lost).on('close', () => lost(new Error('`waymark daemon` exited')));
    child.stdin.on('error', lost);
    createInterface({ input: child.stdout }).on('line', (line) => this.#receive(line));
  }

  #receive(line: string): void {
    try {
      const response: Response = JSON.parse(line);
      this.#waiting.get(response.id)?.resolve(response);
      this.#waiting.delete(response.id);
    } catch {
      // Nonsense answers no request, which then runs into its deadline.
    }
  }

  #abandon(error: Error): void {
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
    for (const { reject } of this.#waiting.values()) reject(error);
    this.#waiting.clear();
  }
}
