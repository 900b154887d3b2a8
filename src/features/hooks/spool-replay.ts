import { rmSync, statSync } from 'node:fs';
import { z } from 'zod';
import type { Spooled } from '../../agents/hooks/translate.ts';
import { UsageError } from '../../base/errors.ts';
import { droppedTally, spooledFiles } from '../../base/spool.ts';
import { day, plural } from '../../base/text.ts';
import { deliverySchema } from '../../protocol/hooks.ts';
import { absolutePath } from '../../protocol/method.ts';
import type { Services } from '../../session/feature.ts';
import { readCache } from '../../store/cache.ts';

/** Long enough to be seen after a week away. */
const REPORT_DROPS_MS = 14 * 86_400_000;

const events = z.array(z.looseObject({ type: z.string() }));
const spooledSchema = deliverySchema.extend({
  hook: z
    .looseObject({ directory: absolutePath, agentSessionId: z.string(), events, history: events.optional() })
    .optional(),
  stamp: z.string().optional(),
});

/** Takes in what shims left while the daemon was away or silent, in the order it happened. */
export class SpoolReplay {
  private running: Promise<void> | undefined;
  /** Files that could not be stored, as on a full disk. Hooks pass them over, and each drain tries them again. */
  private readonly failed = new Set<string>();

  constructor(
    private readonly services: Pick<Services, 'home' | 'log' | 'gate'>,
    private readonly take: (delivery: Spooled) => Promise<unknown>,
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
    const { home } = this.services;
    const problems: string[] = [];
    if (this.failed.size > 0) {
      const failed = plural(this.failed.size, 'event');
      problems.push(`${failed} in ${home.spool} could not be stored. \`waymark daemon drain\` tries again.`);
    }
    const dropped = statSync(droppedTally(home), { throwIfNoEntry: false });
    if (dropped && Date.now() - dropped.mtimeMs < REPORT_DROPS_MS) {
      const remedy = `\`waymark import\` recovers them from the transcripts; then delete ${droppedTally(home)}`;
      problems.push(
        `The spool was full and dropped ${plural(dropped.size, 'event')}, the last on ${day(dropped.mtimeMs)}. ${remedy}.`,
      );
    }
    return problems;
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
      const delivery = spooledSchema.safeParse(readCache(file));
      if (!delivery.success) throw new UsageError('it holds no event');
      await this.take(delivery.data as Spooled);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      this.services.log.warn({ file, reason: error.message }, 'discarded a spooled event');
    }
    rmSync(file, { force: true });
  }
}
