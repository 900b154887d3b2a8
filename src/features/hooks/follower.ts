import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { children } from '../../agents/transcripts/folders.ts';
import { TranscriptTail } from '../../agents/transcripts/tail.ts';
import type { AgentEvent, AgentEventOf } from '../../protocol/events.ts';
import { redact } from '../../text/redact.ts';

/** Copilot's transcript lags its stop by up to 300 ms, and a busy machine's by more. */
const RETRY_MS = [50, 100, 200, 400, 800];
/** Enough of a reply's end to tell it from an earlier reply. */
const ENDING_CHARS = 60;
/** Some file systems keep times only to two seconds. */
const MTIME_SLACK_MS = 2000;

/** How far the hooks have seen. What the transcript holds beyond it is left for them to report first. */
export interface Horizon {
  untilMs: number;
  /** Whether the transcript's last turn, which may still be going on, is the one that has ended. */
  hasEnded(turn: AgentEventOf<'turn'>): boolean;
  /** Whether to wait for that. */
  waits?: boolean;
}

const squeezed = (text: string): string => redact(text).replace(/\s+/g, '');

/** After a stop, the transcript has caught up when it holds the reply. */
export function stopHorizon(untilMs: number, findReply: () => string | undefined): Horizon {
  const hasEnded: Horizon['hasEnded'] = (turn) => {
    const reply = findReply();
    if (reply === undefined || turn.interrupted) return false;
    return squeezed(turn.assistantText).includes(squeezed(reply).slice(-ENDING_CHARS));
  };
  return { untilMs, hasEnded, waits: true };
}

/** Reads from a session's transcript what its hooks leave out: usage, the source pointer and for some clients ids. */
export class Follower {
  readonly tail: TranscriptTail;
  private held: AgentEvent[] = [];
  private hasRead = false;
  private subAgentsReadMs = 0;

  constructor(
    readonly path: string,
    private readonly subAgentFolder?: string,
  ) {
    this.tail = new TranscriptTail(path);
  }

  /**
   * The new events up to the horizon. The first read goes back only `turns` prompts: what is older was not seen by
   * the hooks, as in a forked session or one begun with Waymark off, and is for `waymark import` to store.
   */
  async read(horizon: Horizon, turns: number, stopping: AbortSignal): Promise<AgentEvent[]> {
    let closing = await this.readOn(horizon);
    for (const delay of RETRY_MS) {
      if (closing || !horizon.waits || stopping.aborted) break;
      await sleep(delay);
      closing = await this.readOn(horizon);
    }
    if (!this.hasRead) this.dropAllBut(turns, horizon.untilMs);
    const beyond = this.held.findIndex(({ tsMs }) => tsMs > horizon.untilMs);
    return [...this.held.splice(0, beyond < 0 ? this.held.length : beyond), ...(closing ?? [])];
  }

  /** The calls of the latest turn that no `read` has given yet. They stay for the next one. */
  async newCalls(): Promise<AgentEventOf<'tool'>[]> {
    await this.readOn({ untilMs: 0, hasEnded: () => false });
    const turn = this.held.slice(this.held.findLastIndex(({ type }) => type === 'prompt') + 1);
    return turn.filter((event) => event.type === 'tool');
  }

  /** The requests and calls of each sub-agent that has worked since the last time. */
  async *subAgentWork(): AsyncGenerator<AgentEvent[]> {
    const sinceMs = this.subAgentsReadMs - MTIME_SLACK_MS;
    this.subAgentsReadMs = Date.now();
    for (const path of this.subAgentFolder ? children(this.subAgentFolder) : []) {
      if (!path.endsWith('.jsonl') || (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < sinceMs) continue;
      yield (await new TranscriptTail(path).read()).filter(({ type }) => type === 'request' || type === 'tool');
    }
  }

  /** Holds the new events, and returns those that close the turn once it has ended. */
  private async readOn({ hasEnded }: Horizon): Promise<AgentEvent[] | undefined> {
    const events = await this.tail.read();
    // A rewound turn is over, and is reported like any other event.
    const last = [events.at(-1)].find((event) => event?.type === 'turn' && !event.rewound);
    const closing = last?.type === 'turn' ? events.splice(events.at(-2)?.type === 'stop' ? -2 : -1) : [];
    this.held = this.held.concat(events);
    return last?.type === 'turn' && hasEnded(last) ? closing : undefined;
  }

  private dropAllBut(turns: number, untilMs: number): void {
    const prompts = this.held.filter(({ type, tsMs }) => type === 'prompt' && tsMs <= untilMs);
    const first = prompts.at(-Math.max(1, turns));
    if (first) this.held.splice(0, this.held.indexOf(first));
    this.hasRead = prompts.length > 0;
  }
}
