import { setTimeout as sleep } from 'node:timers/promises';
import type { Hook, HookEvent } from '../../agents/hooks/adapter.ts';
import { hasMcpRoute } from '../../agents/hooks/mcp-route.ts';
import { Jobs } from '../../agents/transcripts/jobs.ts';
import type { Background } from '../../base/background.ts';
import { within } from '../../base/within.ts';
import type { Stored } from '../../protocol/core.ts';
import type { AgentEvent, Origin } from '../../protocol/events.ts';
import type { AgentName, HookKind } from '../../protocol/hooks.ts';
import type { Intake, SessionAddress } from '../../session/intake.ts';
import type { GivenNote } from '../../session/session.ts';
import { humanText } from '../../text/human-text.ts';
import { Follower, type Horizon, stopHorizon } from './follower.ts';
import type { StateFile } from './state-file.ts';

const REPLY_POLL_MS = 15;
/** What is left of a hook's time for judging the reply and answering. */
const ANSWER_MARGIN_MS = 150;
/** A transcript dates a prompt up to this long before its hook runs. */
const PROMPT_LEAD_MS = 1000;

export interface Arrival {
  kind: HookKind;
  origin: Origin;
  tsMs: number;
  deadlineMs: number;
}

/** One session as its hooks report it. Losing this state costs detail, never an event. */
export class HookedSession {
  private readonly jobs = new Jobs();
  private follower: Follower | undefined;
  private horizon: Horizon | undefined;
  private prompts = 0;
  /** The reply that came ahead of its stop. */
  private earlyReply: string | undefined;
  private isInTurn = false;
  /** The ids of the calls that hooks have reported in this turn. */
  private readonly heard = new Set<string | undefined>();
  /** Whether the session's checks could speak against a claim of success. */
  isInDoubt = false;

  constructor(
    readonly address: Required<SessionAddress>,
    private readonly intake: Intake,
    private readonly background: Background,
    private readonly state: Pick<StateFile, 'arrived' | 'unknown'>,
  ) {}

  async take(hook: Hook, arrival: Arrival): Promise<GivenNote[]> {
    const { kind, origin, tsMs } = arrival;
    // A sub-agent's prompt and stop are its parent's tool call, not a turn of the user's.
    if (hook.agentId && kind !== 'tool' && kind !== 'before-tool' && kind !== 'session-start') {
      await this.submitHistory(hook.history ?? []);
      return [];
    }
    const [first] = hook.events;
    const said = this.earlyReply;
    if (kind !== 'session-start')
      this.earlyReply = hook.precedesStop && first?.type === 'stop' ? first.assistantText : undefined;
    if (hook.precedesStop && this.isInTurn) return [];
    const reply = hook.findReply ? await this.awaitReply(hook.findReply, arrival) : (this.earlyReply ?? said);
    if (hasMcpRoute(this.address.agentKind)) await this.watchForGaps(hook, arrival);
    const notes: GivenNote[] = [];
    for (const event of hook.events) {
      const whole = this.completed(event, reply);
      if (!whole) continue;
      const from = { workedIn: [hook.directory], agentId: hook.agentId, tsMs };
      const { note } = await this.intake.submit({ ...whole, ...this.address, ...from }, origin);
      if (note && origin === 'live') notes.push(note);
    }
    if (kind === 'stop') await this.intake.closeTurn(this.address, origin);
    if (hook.history) await this.submitHistory(hook.history);
    this.followAfter(hook, arrival);
    // Flushes the session's turns now; the hook does not wait for them.
    if (kind === 'session-end') void this.background.drain();
    return notes;
  }

  /** Calls are missed while the MCP server is down, and a stop must not be judged without them. */
  private async watchForGaps(hook: Hook, { kind, tsMs, deadlineMs }: Arrival): Promise<void> {
    for (const event of hook.events) if (event.type === 'tool') this.heard.add(event.call.id);
    if (kind !== 'prompt' && kind !== 'stop') return;
    const follower = this.followerOf(hook, kind === 'stop');
    if (kind === 'prompt') {
      if (!this.isInTurn) this.heard.clear();
      // The first read of a long session is slow, so it is made while the agent works.
      if (this.prompts === 0) this.background.run('enrich', `open ${follower?.path}`, () => follower?.newCalls());
      return;
    }
    // A transcript that cannot be read is reported when the stop is followed.
    const reading = follower?.newCalls().catch(() => []) ?? Promise.resolve([]);
    const calls = (await within(deadlineMs - ANSWER_MARGIN_MS - Date.now(), reading)) ?? [];
    const missed = calls.filter((event) => event.tsMs <= tsMs && !this.heard.has(event.call.id));
    if (missed.length === 0) return;
    const { toolCalls } = await this.submitHistory(missed);
    if (toolCalls > 0 && this.heard.size === 0)
      this.state.arrived(this.address.agentKind as AgentName, 'missed-tool', tsMs);
  }

  private completed(event: HookEvent, reply: string | undefined): HookEvent | undefined {
    if (event.type === 'stop' && reply) return { ...event, assistantText: reply };
    if (!('call' in event)) return event;
    const call = this.jobs.resolve(event.call);
    return call && { ...event, call };
  }

  /** Only a claim about unverified work can be sent back, so no other stop waits for its reply to be written. */
  private async awaitReply(find: () => string | undefined, { deadlineMs }: Arrival): Promise<string | undefined> {
    let reply = find();
    while (reply === undefined && this.isInDoubt && Date.now() < deadlineMs - ANSWER_MARGIN_MS) {
      await sleep(REPLY_POLL_MS);
      reply = find();
    }
    return reply;
  }

  private followAfter(hook: Hook, { kind, tsMs }: Arrival): void {
    const [event] = hook.events;
    const isTyped = event?.type === 'prompt' && humanText(event.text) !== '';
    if (event?.type === 'stop') {
      this.follow(hook, stopHorizon(tsMs, hook.findReply ?? (() => event.assistantText)));
    } else if (isTyped && this.isInTurn) {
      // The turn before was interrupted, and had no stop.
      this.follow(hook, { untilMs: tsMs, hasEnded: (turn) => turn.tsMs < tsMs - PROMPT_LEAD_MS });
    } else if (kind === 'session-end' && (this.isInTurn || this.follower)) {
      const stop = this.horizon?.waits ? this.horizon : undefined;
      this.follow(hook, { hasEnded: () => true, ...stop, untilMs: Number.POSITIVE_INFINITY });
    }
    if (isTyped) this.prompts++;
    if (kind === 'prompt' || kind === 'stop') this.isInTurn = kind === 'prompt';
  }

  /** Only a stop is sure to name the right file; for other hooks some clients' path is a guess. */
  private followerOf({ transcriptPath: path, subAgentFolder }: Hook, isSure = false): Follower | undefined {
    const isKnown = this.follower && (this.follower.path === path || !isSure);
    if (path && !isKnown) this.follower = new Follower(path, subAgentFolder);
    return this.follower;
  }

  private follow(hook: Hook, horizon: Horizon): void {
    const follower = this.followerOf(hook, horizon.waits);
    const { background, address } = this;
    if (!follower) return;
    this.horizon = horizon;
    background.run('keywords', `read the transcript of ${address.agentKind} ${address.agentSessionId}`, async () => {
      const events = await follower.read(horizon, this.prompts, background.stopping);
      if (this.horizon === horizon) this.horizon = undefined;
      for (const [kind, count] of follower.tail.takeUnknown(address.agentKind))
        this.state.unknown(`${kind} in a transcript`, count);
      await this.submitHistory(events);
      for await (const work of follower.subAgentWork()) await this.submitHistory(work);
    });
  }

  private submitHistory(events: AgentEvent[]): Promise<Stored> {
    const filed = events.map((event) => ({ ...event, workedIn: event.workedIn ?? [event.directory], ...this.address }));
    return this.intake.submitAll(filed, 'history');
  }
}
