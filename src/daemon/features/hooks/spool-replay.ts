import { rmSync } from 'node:fs';
import { UsageError } from '../../../base/errors.ts';
import { spooledFiles } from '../../../base/spool.ts';
import { plural } from '../../../base/text.ts';
import { type Delivery, deliverySchema } from '../../../protocol/hooks.ts';
import { readCache } from '../../../store/cache.ts';
import type { Services } from '../../feature.ts';

/** Takes in what shims left while the daemon was away or silent, in the order it happened. */
export class SpoolReplay {
  private running: Promise<void> | undefined;
  /** Files that could not be stored, as on a full disk. Hooks pass them over, and each drain tries them again. */
  private readonly failed = new Set<string>();

  constructor(
    private readonly services: Pick<Services, 'home' | 'log' | 'gate'>,
    private readonly take: (delivery: Delivery) => Promise<unknown>,
  ) {}

  catchUp(): Promise<void> {
    this.running ??= this.replay()
      .catch((error) => this.services.log.error({ err: error }, 'could not read the spool'))
      .finally(() => {
        this.running = undefined;
      });
    return this.running;
  }

  async retryAll(): Promise<void> {
    await this.running;
    this.failed.clear();
    await this.catchUp();
  }

  problems(): string[] {
    if (this.failed.size === 0) return [];
    const events = plural(this.failed.size, 'event');
    return [`${events} in ${this.services.home.spool} could not be stored. \`waymark daemon drain\` tries again.`];
  }

  private async replay(): Promise<void> {
    for (let files = this.waiting(); files.length > 0; files = this.waiting()) {
      for (const file of files) {
        await this.replayFile(file).catch((error) => {
          this.failed.add(file);
          this.services.log.error({ err: error }, 'could not store a spooled event');
        });
      }
    }
  }

  private waiting(): string[] {
    // They would all be turned away, so they wait until it can be told which may stay.
    if (this.services.gate.limits().problem) return [];
    return spooledFiles(this.services.home).filter((file) => !this.failed.has(file));
  }

  private async replayFile(file: string): Promise<void> {
    try {
      const delivery = deliverySchema.safeParse(readCache(file));
      if (!delivery.success) throw new UsageError('it holds no event');
      await this.take(delivery.data);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      this.services.log.warn({ file, reason: error.message }, 'discarded a spooled event');
    }
    rmSync(file, { force: true });
  }
}
