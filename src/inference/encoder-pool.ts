import { availableParallelism } from 'node:os';
import { chunk, clamp, minBy } from 'es-toolkit';
import PQueue from 'p-queue';
import type { Logger } from 'pino';
import type { Arguments, Result } from './messages.ts';
import type { ModelSource } from './model-source.ts';
import { Supervisor } from './supervisor.ts';
import type { PassageReading, Priority, VoicedText } from './types.ts';

/** One live turn has fewer passages than this. More, in one burst, is an import or a reindex. */
const BULK_TEXTS = 24;
/** A gap this long ends a burst, and with it the bulk children. */
export const BURST_GAP_MS = 5_000;
/** A burst is given a further child for this many texts, which take far longer than its start. */
const TEXTS_PER_CHILD = 200;
/** Each takes about 130 MB while it lasts. Beyond two, half of the cores are left to the user. */
const BULK_CHILDREN = Math.min(availableParallelism(), clamp(availableParallelism() >> 1, 2, 4));
/** Enough texts a message to make its cost negligible, few enough to be answered within seconds. */
export const BULK_BATCH = 16;

/** Null as soon as one batch has no answer. */
export async function inBatches<Item, Answer>(
  items: Item[],
  size: number,
  ask: (batch: Item[]) => Promise<Answer[] | null>,
): Promise<Answer[] | null> {
  const answers: Answer[] = [];
  for (const batch of chunk(items, size)) {
    const answer = await ask(batch);
    if (!answer) return null;
    answers.push(...answer);
  }
  return answers;
}

/**
 * The encoder's processes. A pass cannot be interrupted, so bulk work goes to temporary children that yield
 * the CPU, and a prompt never queues behind an import.
 */
export class EncoderPool {
  readonly resident: Supervisor;
  private readonly bulk: Supervisor[];
  /** Background work goes to the resident child one pass at a time, so that a prompt waits for one at most. */
  private readonly residentQueue = new PQueue({ concurrency: 1 });
  /** Two requests for each child keep it busy, and the rest wait here, where they can be overtaken. */
  private readonly bulkQueue = new PQueue({ concurrency: 2 * BULK_CHILDREN });
  private burst = { texts: 0, lastMs: 0 };

  constructor(
    readonly source: ModelSource,
    log: Logger,
  ) {
    this.resident = new Supervisor({ source, role: 'encoder', log });
    const bulk = (): Supervisor =>
      new Supervisor({ source, role: 'encoder', log, yielding: true, idleMs: BURST_GAP_MS });
    this.bulk = Array.from({ length: BULK_CHILDREN }, bulk);
  }

  async read(text: string, priority: Priority): Promise<Result<'read'> | null> {
    if (!this.readyOrLoading()) return null;
    return this.on(priority, 1, (child) => this.ask(child, priority, 'read', text));
  }

  async embed(texts: string[], priority: Priority): Promise<Float32Array[] | null> {
    if (!this.readyOrLoading()) return null;
    return this.on(priority, texts.length, (child) =>
      inBatches(texts, this.batchSize(child), (batch) => this.ask(child, priority, 'embed', batch)),
    );
  }

  /** Null unless the encoder is loaded: reading passages is no reason to fetch it. */
  async readPassages(passages: VoicedText[], priority: Priority): Promise<PassageReading[] | null> {
    if (this.resident.state !== 'ready') return null;
    return this.on(priority, passages.length, (child) =>
      inBatches(passages, this.batchSize(child), (batch) => this.ask(child, priority, 'readPassages', batch)),
    );
  }

  async close(): Promise<void> {
    await Promise.all([this.resident, ...this.bulk].map((child) => child.close()));
  }

  private readyOrLoading(): boolean {
    if (this.resident.state === 'ready') return true;
    void this.resident.load();
    return false;
  }

  private batchSize(child: Supervisor): number {
    return child === this.resident ? 1 : BULK_BATCH;
  }

  /** Runs work of so many texts on the child that suits it, when its turn comes. */
  private on<Answer>(priority: Priority, texts: number, work: (child: Supervisor) => Promise<Answer>): Promise<Answer> {
    // An import waits for each such answer in turn, so it must not stand behind the batches that it set off.
    if (priority === 'interactive' || priority === 'awaited') return work(this.resident);
    const now = Date.now();
    this.burst = { texts: texts + (now - this.burst.lastMs < BURST_GAP_MS ? this.burst.texts : 0), lastMs: now };
    return this.bulkQueue.add(() => work(this.leastBusy()), { priority: Number(priority === 'background') });
  }

  private leastBusy(): Supervisor {
    const wanted = this.burst.texts > BULK_TEXTS ? Math.ceil(this.burst.texts / TEXTS_PER_CHILD) : 0;
    const usable = this.bulk.filter(({ state }, index) => index < wanted || state === 'ready');
    return minBy(usable, ({ waiting }) => waiting) ?? this.resident;
  }

  /** Background work has time for a second try, on the resident child, when its own dies under it. */
  private async ask<Name extends 'read' | 'readPassages' | 'embed'>(
    child: Supervisor,
    priority: Priority,
    operation: Name,
    ...args: Arguments<Name>
  ): Promise<Result<Name> | null> {
    const onResident = (): Promise<Result<Name> | null> => this.resident.ask(operation, ...args);
    if (priority === 'interactive') return onResident();
    const answer = await (child === this.resident ? this.residentQueue.add(onResident) : child.ask(operation, ...args));
    return answer ?? this.residentQueue.add(onResident);
  }
}
