import type { Stored } from '../../protocol/core.ts';
import type { AgentEvent } from '../../protocol/events.ts';

/** Small enough that the daemon parses a batch in a few milliseconds, and a check behind it does not wait long. */
const BATCH_CHARS = 256 * 1024;
/** At the six bytes of an escaped character, this is still within the daemon's 16 MiB for one message. */
const EVENT_CHARS = 2_500_000;
/** What a number, or a field's name and punctuation, adds to JSON at most. */
const FIELD_CHARS = 24;
/** Keeps the daemon busy while the next file is read, and bounds what waits in memory. */
const IN_FLIGHT = 3;

/** About the length of a value's JSON, without the cost of writing it twice. */
function charsIn(value: unknown): number {
  if (typeof value === 'string') return FIELD_CHARS + value.length;
  if (typeof value !== 'object' || value === null) return FIELD_CHARS;
  return Object.values(value).reduce<number>((sum, inner) => sum + charsIn(inner), 0);
}

/** Sends events to the daemon in order, in batches, and adds up what it stored. */
export class Uploader {
  readonly stored: Stored = { sessions: 0, turns: 0, toolCalls: 0, skipped: 0, workspaceIds: [] };
  private batch: AgentEvent[] = [];
  private chars = 0;
  private readonly inFlight: Promise<void>[] = [];

  constructor(private readonly send: (events: AgentEvent[]) => Promise<Stored>) {}

  async add(events: AgentEvent[]): Promise<void> {
    for (const event of events) {
      const length = charsIn(event);
      if (length > EVENT_CHARS) {
        this.stored.skipped++;
        continue;
      }
      if (this.chars + length > BATCH_CHARS) await this.flush();
      this.batch.push(event);
      this.chars += length;
    }
  }

  /** Resolves once every event is on disk. */
  async finish(): Promise<void> {
    await this.flush();
    await Promise.all(this.inFlight.splice(0));
  }

  private async flush(): Promise<void> {
    if (this.batch.length === 0) return;
    if (this.inFlight.length >= IN_FLIGHT) await this.inFlight.shift();
    const sending = this.send(this.batch).then((stored) => this.count(stored));
    // A failure is reported when this batch's turn to be awaited comes.
    sending.catch(() => undefined);
    this.inFlight.push(sending);
    this.batch = [];
    this.chars = 0;
  }

  private count(more: Stored): void {
    for (const name of ['sessions', 'turns', 'toolCalls', 'skipped'] as const) this.stored[name] += more[name];
    this.stored.workspaceIds = [...new Set([...this.stored.workspaceIds, ...more.workspaceIds])];
  }
}
