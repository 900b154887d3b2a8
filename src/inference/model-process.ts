import { type ChildProcess, fork } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import { packagePath } from '../base/package-path.ts';
import type { Arguments, ModelRequest, Operation, Reply, Result } from './messages.ts';

/** A request takes a few seconds at most, even on a busy machine: a child silent for this long is hung. */
const HUNG_MS = 120_000;
/** The child makes little garbage, and V8 would otherwise let it grow by some 30 MB before collecting. */
const NODE_FLAGS = ['--max-semi-space-size=2'];

/** The child ended before it answered. */
export class ProcessEnded extends Error {}

interface Waiter {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** One inference child, from start to exit. It keeps the daemon alive only while an answer is due. */
export class ModelProcess {
  /** Settles, with how it came about, once the child is gone. */
  readonly ended: Promise<string>;
  private readonly child: ChildProcess;
  private readonly waiters = new Map<number, Waiter>();
  private lastId = 0;
  private watchdog: NodeJS.Timeout | undefined;

  constructor({ yielding = false }: { yielding?: boolean }) {
    // Extra certificates add 60 ms to Node's start, and the child uses no network.
    const { NODE_EXTRA_CA_CERTS, NODE_OPTIONS, ...env } = process.env;
    this.child = fork(packagePath('dist', 'inference.js'), {
      env,
      execArgv: NODE_FLAGS,
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      ...{ windowsHide: true },
    });
    this.child.on('message', (reply: Reply) => this.receive(reply));
    this.ended = new Promise((resolve) => {
      this.child.on('exit', (code, signal) => resolve(signal ?? `exit code ${code}`));
      this.child.on('error', (error) => resolve(error.message));
    });
    void this.ended.then((how) => {
      for (const waiter of this.waiters.values()) waiter.reject(new ProcessEnded(`its process ended: ${how}`));
      this.waiters.clear();
      this.watch();
    });
    if (yielding) this.lowerPriority();
  }

  get pending(): number {
    return this.waiters.size;
  }

  ask<Name extends Operation>(operation: Name, ...args: Arguments<Name>): Promise<Result<Name>> {
    return new Promise((resolve, reject) => {
      if (!this.child.connected) return reject(new ProcessEnded('its process has ended'));
      const id = ++this.lastId;
      this.waiters.set(id, { resolve, reject });
      if (this.waiters.size === 1) this.watch();
      this.child.send({ id, operation, args } satisfies ModelRequest);
    });
  }

  async stop(): Promise<void> {
    this.child.ref();
    this.child.kill('SIGKILL');
    await this.ended;
  }

  private receive(reply: Reply): void {
    const waiter = this.waiters.get(reply.id);
    this.waiters.delete(reply.id);
    this.watch();
    if ('error' in reply) waiter?.reject(new Error(reply.error));
    else waiter?.resolve(reply.result);
  }

  /** The watchdog is the only handle that holds the event loop, and it runs only while an answer is due. */
  private watch(): void {
    clearTimeout(this.watchdog);
    if (this.waiters.size > 0) this.watchdog = setTimeout(() => void this.stop(), HUNG_MS);
    this.child.unref();
    this.child.channel?.unref();
  }

  private lowerPriority(): void {
    try {
      if (this.child.pid) setPriority(this.child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
    } catch {
      // The daemon itself runs at a lower priority still, which the child has inherited.
    }
  }
}
