import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { EventParams } from '../../protocol/core.ts';
import type { Usage } from '../../protocol/usage.ts';
import type { Verdict } from '../../protocol/verdict.ts';
import type { Beat, Session } from './script.ts';
import type { Stage } from './stage.ts';

const DAY_MS = 86_400_000;
/** The story's time between two beats, and between the start of today's session and now. */
const BEAT_MS = 40_000;
const LEAD_MS = 30 * 60_000;

/** A context that starts with a system prompt and grows with each step, as a real one does. */
function usageAt(step: number): Usage {
  return { modelId: 'demo-model', tokensCacheRead: 14_000 + 1100 * step, tokensInput: 900, tokensOutput: 200 };
}

/** Reports one made-up session to the daemon, as an agent's hooks would. */
export class Player {
  private readonly startMs: number;
  private step = 0;

  constructor(
    private readonly stage: Stage,
    private readonly session: Session,
  ) {
    this.startMs = Date.now() - LEAD_MS - session.daysAgo * DAY_MS;
  }

  /** Returns the daemon's answer to the beat. */
  async play(beat: Beat): Promise<Verdict> {
    const { client } = this.stage;
    this.step++;
    const event = this.envelope();
    if (beat.type === 'prompt') return client.request('checkTurn', { ...event, text: beat.text });
    const request = { type: 'request', id: `request-${this.step}`, usage: usageAt(this.step) } as const;
    await client.request('importEvents', { events: [{ ...event, ...request, tsMs: event.sourceTsMs }] });
    if (beat.type === 'reply') return client.request('checkStop', { ...event, assistantText: beat.text });
    if (beat.call.path) this.touch(beat.call.path, event.sourceTsMs);
    return client.request('recordTool', { ...event, call: { ...beat.call, id: `call-${this.step}` } });
  }

  /** Ends the session, and waits until what it decided can be recalled. */
  async end(): Promise<void> {
    await this.stage.client.request('endSession', this.envelope());
    await this.stage.client.request('drain', {});
  }

  private envelope(): Required<Omit<EventParams, 'agentId'>> {
    const { agentKind, daysAgo } = this.session;
    const sourceTsMs = this.startMs + this.step * BEAT_MS;
    return { directory: this.stage.directory, agentKind, agentSessionId: `demo-${daysAgo}`, sourceTsMs };
  }

  /** Memory distrusts what it knows of a file that is missing or has changed since. */
  private touch(path: string, tsMs: number): void {
    const file = join(this.stage.directory, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, '');
    utimesSync(file, new Date(tsMs), new Date(tsMs));
  }
}
