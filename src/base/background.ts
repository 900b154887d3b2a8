import { setTimeout as sleep } from 'node:timers/promises';
import { sumBy } from 'es-toolkit';
import PQueue from 'p-queue';
import type { Logger } from 'pino';
import { messageOf } from './errors.ts';
import { giveWay } from './pace.ts';

/** `keywords` is all that must happen before a turn is found by keyword; `enrich` is the rest. */
export type Stage = 'keywords' | 'enrich';

/** Work that is owed but not yet a job, such as buffered turns or capsules without vectors. */
export interface Backlog {
  stage: Stage;
  /** Leaves out what cannot be done now, such as work for a model that cannot be had. */
  count(): number;
  /** Turns what is waiting for a timer into jobs. A drain calls it again and again, so it is cheap when idle. */
  flush?(): void;
}

interface Job {
  stage: Stage;
  work: () => unknown;
  state: 'queued' | 'running' | 'failed';
  /** Whether it was asked for again while running. */
  again: boolean;
  failures: number;
  error?: string;
  retry?: NodeJS.Timeout;
}

/** Most jobs wait on a child process or the disk, so a few at once keep one slow job from holding up the rest. */
const CONCURRENCY = 4;
/** A failed job waits this long before each further try; after the last, for the next drain or `run`. */
const RETRY_MS = [1000, 10_000, 60_000];
/** A drain gives up when nothing at all has finished for this long. */
const STALL_MS = 120_000;
const DRAIN_POLL_MS = 10;
/** Longer than an import takes to send its next batch. */
const HOLD_MS = 150;

/** The daemon's background work. Jobs are small slices, so that requests overtake them. */
export class Background {
  private readonly queues = {
    keywords: new PQueue({ concurrency: CONCURRENCY }),
    enrich: new PQueue({ concurrency: CONCURRENCY }),
  };
  private readonly jobs = new Map<string, Job>();
  private readonly backlogs: Backlog[] = [];
  private readonly stopper = new AbortController();
  private finished = 0;
  private holds = 0;

  constructor(private readonly log: Logger) {}

  /** Aborts when the daemon is about to exit. Long jobs check it; what they leave is taken up at the next start. */
  get stopping(): AbortSignal {
    return this.stopper.signal;
  }

  /** Whether any job up to and including a stage is queued or running. */
  isBusy(upTo: Stage = 'enrich'): boolean {
    return (
      !this.stopping.aborted && [...this.jobs.values()].filter(within(upTo)).some(({ state }) => state !== 'failed')
    );
  }

  /**
   * Queues work under a name that says what it is ("index 3f2a"). One name never runs twice at once: while it is
   * queued the latest `work` stands in for it, and while it runs it is queued again.
   */
  run(stage: Stage, name: string, work: () => unknown): void {
    const job = this.jobs.get(name);
    if (job) job.work = work;
    if (!job) this.enqueue(name, { stage, work, state: 'queued', again: false, failures: 0 });
    else if (job.state === 'running') job.again = true;
    else if (job.state === 'failed') this.enqueue(name, job);
  }

  /** Starts no `enrich` job until `work` and the keywords that it leads to are done, so that an import is searchable sooner. */
  async aheadOfEnrichment<Result>(work: Promise<Result>): Promise<Result> {
    const release = (): void => {
      if (this.isBusy('keywords')) setTimeout(release, HOLD_MS);
      else if (--this.holds === 0) this.queues.enrich.start();
    };
    this.holds++;
    this.queues.enrich.pause();
    return work.finally(() => setTimeout(release, HOLD_MS));
  }

  addBacklog(backlog: Backlog): void {
    this.backlogs.push(backlog);
  }

  /** What is left up to and including a stage. */
  pending(upTo: Stage = 'enrich'): number {
    const owed = sumBy(this.backlogs.filter(within(upTo)), (backlog) => backlog.count());
    return Math.max(owed, [...this.jobs.values()].filter(within(upTo)).length);
  }

  /** Waits for all work up to a stage, giving failed jobs one more try, and returns what is still left. */
  async drain(upTo: Stage = 'enrich', timeoutMs = Number.POSITIVE_INFINITY): Promise<number> {
    const deadline = performance.now() + timeoutMs;
    for (const [name, job] of this.jobs) if (job.state === 'failed') this.enqueue(name, job);
    let progress = { mark: '', at: 0 };
    for (;;) {
      for (const backlog of this.backlogs.filter(within(upTo))) backlog.flush?.();
      const now = performance.now();
      const pending = this.pending(upTo);
      const mark = `${this.finished} ${pending}`;
      if (mark !== progress.mark) progress = { mark, at: now };
      if (!this.isBusy(upTo) || now >= deadline || now - progress.at > STALL_MS) return pending;
      await sleep(DRAIN_POLL_MS);
    }
  }

  problems(): string[] {
    return [...this.jobs]
      .filter(([, job]) => job.state === 'failed')
      .map(([name, job]) => `"${name}" failed: ${job.error} \`waymark daemon drain\` tries it again.`);
  }

  /** Drops what is queued and resolves when the running jobs have ended. */
  async stop(): Promise<void> {
    this.stopper.abort();
    for (const job of this.jobs.values()) clearTimeout(job.retry);
    const queues = Object.values(this.queues);
    for (const queue of queues) queue.clear();
    await Promise.all(queues.map((queue) => queue.onIdle()));
  }

  private enqueue(name: string, job: Job): void {
    if (this.stopping.aborted) return;
    clearTimeout(job.retry);
    job.state = 'queued';
    this.jobs.set(name, job);
    void this.queues[job.stage].add(() => this.attempt(name, job));
  }

  private async attempt(name: string, job: Job): Promise<void> {
    await giveWay();
    job.state = 'running';
    job.again = false;
    try {
      await job.work();
      job.failures = 0;
      if (job.again) this.enqueue(name, job);
      else this.jobs.delete(name);
    } catch (error) {
      this.log.error({ err: error, job: name }, 'background job failed');
      job.state = 'failed';
      job.error = messageOf(error);
      const delay = RETRY_MS[job.failures++];
      if (delay !== undefined) job.retry = setTimeout(() => this.enqueue(name, job), delay).unref();
    } finally {
      this.finished++;
    }
  }
}

function within(upTo: Stage): (work: { stage: Stage }) => boolean {
  return ({ stage }) => upTo === 'enrich' || stage === 'keywords';
}
