import type { Logger } from 'pino';
import { messageOf, UserError } from '../base/errors.ts';
import type { Download } from '../protocol/core.ts';
import type { Arguments, Operation, Result, Role } from './messages.ts';
import { ModelProcess, ProcessEnded } from './model-process.ts';
import type { ModelSource } from './model-source.ts';
import type { Models } from './types.ts';

/** The pause after a failure doubles between these: soon enough for a network that returns, rare when offline for days. */
const FIRST_PAUSE_MS = 15_000;
const LONGEST_PAUSE_MS = 15 * 60_000;
/** A child that dies more often than this in the window is not restarted until after a pause. */
const MAX_DEATHS = 5;
const DEATH_WINDOW_MS = 60_000;
/** Beyond this many waiting requests, an answer would come too late to be of use. */
const MAX_PENDING = 256;

export interface SupervisorOptions {
  source: ModelSource;
  role: Role;
  log: Logger;
  /** Ends the child after this long unused, which returns all its memory. */
  idleMs?: number;
  /** Runs the child at a low priority. */
  yielding?: boolean;
}

/** Keeps one model available: obtains its files, starts its process, restarts it, and backs off when it cannot. */
export class Supervisor {
  state: Models['state'] = 'cold';
  problem: string | undefined;
  download: Download | undefined;
  /** How many requests wait for the child to load or to answer. */
  waiting = 0;
  private process: ModelProcess | undefined;
  private loading: Promise<boolean> | undefined;
  private failures = 0;
  private retryAtMs = 0;
  private deathsMs: number[] = [];
  private idleTimer: NodeJS.Timeout | undefined;
  private readonly closing = new AbortController();

  constructor(private readonly options: SupervisorOptions) {}

  async load(): Promise<boolean> {
    if (this.state === 'ready') return true;
    if (this.closing.signal.aborted || Date.now() < this.retryAtMs) return false;
    this.loading ??= this.start().finally(() => {
      this.loading = undefined;
    });
    return this.loading;
  }

  /** Loads the model if need be. Null when there is no answer, whatever the reason. */
  async ask<Name extends Operation>(operation: Name, ...args: Arguments<Name>): Promise<Result<Name> | null> {
    if (this.waiting >= MAX_PENDING) return null;
    this.waiting++;
    const process = (await this.load()) ? this.process : undefined;
    try {
      if (!process) return null;
      return await process.ask(operation, ...args);
    } catch (error) {
      if (error instanceof ProcessEnded) await process?.stop();
      else this.options.log.error({ err: error, operation }, 'inference failed');
      return null;
    } finally {
      this.waiting--;
      this.releaseWhenIdle();
    }
  }

  /** Ends a pause early, once its cause may be gone. */
  forgive(): void {
    this.failures = 0;
    this.retryAtMs = 0;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all([this.release(), this.loading]);
  }

  private async start(): Promise<boolean> {
    this.state = 'loading';
    try {
      const process = await this.open();
      void process.ended.then((how) => this.onEnded(process, how));
      this.state = 'ready';
      this.problem = undefined;
      this.forgive();
      this.releaseWhenIdle();
      return true;
    } catch (error) {
      await this.release();
      if (!this.closing.signal.aborted) this.pause(messageOf(error));
      return false;
    }
  }

  private async open(): Promise<ModelProcess> {
    const { source, role } = this.options;
    const onProgress = (download: Download): void => {
      this.download = download;
    };
    const files = await source.obtain(onProgress, this.closing.signal).finally(() => {
      this.download = undefined;
    });
    while (true) {
      this.closing.signal.throwIfAborted();
      const process = new ModelProcess(this.options);
      this.process = process;
      try {
        await process.ask('open', files, role);
        return process;
      } catch (cause) {
        if (!(cause instanceof ProcessEnded)) await source.discard?.();
        else if (this.mayRestart()) continue;
        throw new UserError(`${source.id} could not be loaded (${messageOf(cause)}). Check its files.`, { cause });
      }
    }
  }

  private onEnded(process: ModelProcess, how: string): void {
    if (this.process !== process) return;
    const { source, log, idleMs } = this.options;
    log.warn({ model: source.id, how }, 'inference child died');
    void this.release();
    if (!this.mayRestart()) this.pause(`The process that runs ${source.id} keeps dying (${how}). Check free memory.`);
    else if (idleMs === undefined) void this.load();
  }

  /** Counts a death, and says whether there have been few enough. */
  private mayRestart(): boolean {
    const now = Date.now();
    this.deathsMs = [...this.deathsMs.filter((then) => now - then < DEATH_WINDOW_MS), now];
    return this.deathsMs.length <= MAX_DEATHS;
  }

  private pause(problem: string): void {
    this.state = 'unavailable';
    this.problem = problem;
    this.retryAtMs = Date.now() + Math.min(FIRST_PAUSE_MS * 2 ** this.failures++, LONGEST_PAUSE_MS);
    this.options.log.warn({ problem }, 'model unavailable');
  }

  private releaseWhenIdle(): void {
    const { idleMs } = this.options;
    if (idleMs === undefined || this.state !== 'ready') return;
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => this.process?.pending === 0 && void this.release(), idleMs).unref();
  }

  private async release(): Promise<void> {
    const { process } = this;
    clearTimeout(this.idleTimer);
    this.process = undefined;
    if (this.state === 'ready') this.state = 'cold';
    await process?.stop();
  }
}
