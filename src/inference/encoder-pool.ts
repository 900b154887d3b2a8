import type { Logger } from 'pino';
import { truncate } from '../base/text.ts';
import type { Arguments, Result } from './messages.ts';
import type { ModelSource } from './model-source.ts';
import { Supervisor } from './supervisor.ts';
import type { Priority } from './types.ts';

/** One live turn has fewer passages than this. More, in one burst, is an import or a reindex. */
const BULK_TEXTS = 24;
/** A gap this long ends a burst, and with it the second child. */
const BURST_GAP_MS = 5_000;
/** Enough texts a message to make its cost negligible, few enough to be answered within seconds. */
const BULK_BATCH = 16;
/** More than any model reads, so that a huge text is not copied to the child. */
export const MAX_SENT_CHARACTERS = 4_096;

/**
 * The encoder's processes. A pass cannot be interrupted, so bulk work goes to a temporary second child that yields
 * the CPU, and a prompt never queues behind an import.
 */
export class EncoderPool {
  readonly resident: Supervisor;
  private readonly bulk: Supervisor;
  private burst = { texts: 0, lastMs: 0 };

  constructor(
    readonly source: ModelSource,
    log: Logger,
  ) {
    this.resident = new Supervisor({ source, role: 'encoder', log });
    this.bulk = new Supervisor({ source, role: 'encoder', log, yielding: true, idleMs: BURST_GAP_MS });
  }

  async read(text: string, priority: Priority): Promise<Result<'read'> | null> {
    if (!this.readyOrLoading()) return null;
    return this.ask(this.choose(priority, 1), priority, 'read', text);
  }

  async embed(texts: string[], priority: Priority): Promise<Float32Array[] | null> {
    if (!this.readyOrLoading()) return null;
    const child = this.choose(priority, texts.length);
    // The resident child gets one text at a time, so that a prompt waits for one pass at most.
    const size = child === this.bulk ? BULK_BATCH : 1;
    const vectors: Float32Array[] = [];
    for (let start = 0; start < texts.length; start += size) {
      const batch = texts.slice(start, start + size).map((text) => truncate(text, MAX_SENT_CHARACTERS));
      const answer = await this.ask(child, priority, 'embed', batch);
      if (!answer) return null;
      vectors.push(...answer);
    }
    return vectors;
  }

  async close(): Promise<void> {
    await Promise.all([this.resident.close(), this.bulk.close()]);
  }

  private readyOrLoading(): boolean {
    if (this.resident.state === 'ready') return true;
    void this.resident.load();
    return false;
  }

  private choose(priority: Priority, texts: number): Supervisor {
    if (priority === 'interactive') return this.resident;
    const now = Date.now();
    this.burst = { texts: texts + (now - this.burst.lastMs < BURST_GAP_MS ? this.burst.texts : 0), lastMs: now };
    return this.burst.texts > BULK_TEXTS || this.bulk.state === 'ready' ? this.bulk : this.resident;
  }

  /** Background work has time for a second try, on the resident child, when its own dies under it. */
  private async ask<Name extends 'read' | 'embed'>(
    child: Supervisor,
    priority: Priority,
    operation: Name,
    ...args: Arguments<Name>
  ): Promise<Result<Name> | null> {
    const answer = await child.ask(operation, ...args);
    return answer ?? (priority === 'background' ? this.resident.ask(operation, ...args) : null);
  }
}
