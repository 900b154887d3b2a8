import { LRUCache } from 'lru-cache';
import { attributed, missingPart, type Spooled, stampOf, TEST_FIELD, translate } from '../../agents/hooks/translate.ts';
import { fields } from '../../agents/transcripts/fields.ts';
import type { Origin } from '../../protocol/events.ts';
import type { Delivery, HookKind } from '../../protocol/hooks.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { Services } from '../../session/feature.ts';
import type { Intake } from '../../session/intake.ts';
import type { GivenNote } from '../../session/session.ts';
import { HookedSession } from './hooked-session.ts';
import type { StateFile } from './state-file.ts';
import { noticeOf, Unheard } from './unheard.ts';

/** More than anyone runs at once. */
const SESSIONS_LIMIT = 64;
/** A delivery's second copy comes within seconds of the first. */
const RECENT_LIMIT = 2000;
/** For a caller that names no deadline: as long as the shims wait. */
const USUAL_WAIT_MS = 750;
/** A note this much overdue still bears on what the agent is doing. */
const FRESH_MS = 60_000;

/** The hooks whose notes can be given later. A stop cannot be sent back, nor a call denied, after the fact. */
const DEFERRABLE = new Set<HookKind>(['session-start', 'prompt', 'tool']);

/** What came of a delivery. */
interface Taken {
  replies: object[];
  /** Takes back the notes in the replies, when it turns out that the shim had stopped listening. */
  missed?(): Promise<void>;
}

const keyOf = ({ agentKind, agentSessionId }: SessionRef): string => `${agentKind} ${agentSessionId}`;

/** The same for a delivery's spooled copy and, where the client stamps its payloads, for a hook installed twice. */
function namesOf(delivery: Spooled): string[] {
  const stamp = stampOf(delivery);
  return stamp === undefined ? [delivery.id] : [delivery.id, stamp];
}

/**
 * A delivery that nobody waits for is history, unless its note is still worth giving. One from before this daemon
 * may have been stored by the last, and only history is checked for that; but a second session start does no harm.
 */
function originOf({ tsMs }: Delivery, kind: HookKind, isAwaited: boolean): Origin {
  const isFresh = DEFERRABLE.has(kind) && Date.now() - tsMs < FRESH_MS;
  return isAwaited || (isFresh && (tsMs > performance.timeOrigin || kind === 'session-start')) ? 'live' : 'history';
}

/** Turns deliveries into events, and the guard's verdicts into each client's kind of reply. */
export class Receiver {
  private readonly unheard: Unheard;
  private readonly sessions = new LRUCache<string, HookedSession>({ max: SESSIONS_LIMIT });
  /** Undefined for a delivery that could not be stored. */
  private readonly recent = new LRUCache<string, Promise<Taken | undefined>>({ max: RECENT_LIMIT });

  constructor(
    private readonly services: Services,
    private readonly intake: Intake,
    private readonly state: StateFile,
  ) {
    this.unheard = new Unheard(services);
  }

  setDoubt(session: SessionRef, isInDoubt: boolean): void {
    const hooked = this.sessions.peek(keyOf(session));
    if (hooked) hooked.isInDoubt = isInDoubt;
  }

  /** `isAwaited`: whether the shim is still there to print the replies. */
  async receive(given: Spooled, isAwaited: boolean): Promise<object[]> {
    const delivery = attributed(given);
    const taken = this.takeOnce(delivery, isAwaited);
    const settled = taken.catch(() => undefined);
    for (const name of namesOf(delivery)) this.recent.set(name, settled);
    return (await taken).replies;
  }

  private async takeOnce(delivery: Spooled, isAwaited: boolean): Promise<Taken> {
    const [own, twin] = namesOf(delivery).map((name) => this.recent.get(name));
    const earlier = await (own ?? twin);
    if (!earlier) return this.take(delivery, isAwaited);
    if (own) await earlier.missed?.();
    return { replies: [] };
  }

  private async take(delivery: Spooled, isAwaited: boolean): Promise<Taken> {
    const { agent, event, tsMs, deadlineMs = tsMs + USUAL_WAIT_MS } = delivery;
    const { adapter, kind, hook } = translate(delivery);
    const test = fields(delivery.payload)[TEST_FIELD];
    if (!hook) return { replies: test ? [{ [TEST_FIELD]: test }] : [] };
    const missing = missingPart(delivery, kind, hook);
    if (missing) this.state.unknown(`${agent}: ${event} with ${missing}`);
    this.state.arrived(agent, kind, tsMs);

    const ref = { agentKind: agent, agentSessionId: hook.agentSessionId };
    const origin = originOf(delivery, kind, isAwaited);
    const { gate } = this.services;
    const isClosed = gate.closure(hook.directory) !== undefined;
    const session = this.session(ref, this.state.directoryOf(keyOf(ref), hook.directory, isClosed));
    const notes = await session.take(hook, { kind, origin, tsMs, deadlineMs });
    if (isClosed || gate.closure(session.address.directory)) return { replies: [] };

    const listener = `${keyOf(ref)} ${hook.agentId}`;
    // What a stop or a denial would have said, the guard raises again in its own way once it knows of the miss.
    const miss = (missed: GivenNote[]): Promise<void> => {
      if (DEFERRABLE.has(kind) || hook.deaf)
        this.unheard.hold(
          listener,
          missed.filter(({ deny }) => !deny),
        );
      return this.intake.markDelivered(session.address, missed, false);
    };
    const isOverdue = !isAwaited || Date.now() >= (delivery.deadlineMs ?? Number.POSITIVE_INFINITY);
    if (isOverdue || (hook.deaf && !notes.some(({ deny }) => deny))) {
      await miss(notes);
      return { replies: [] };
    }
    const held =
      kind === 'prompt' || kind === 'tool' ? await this.unheard.take(listener, session.address.directory, notes) : [];
    void this.intake.markDelivered(session.address, held, true);
    const given = [...held, ...notes];
    if (given.length === 0) return { replies: [] };
    return { replies: adapter.reply(noticeOf(given), kind, event), missed: () => miss(given) };
  }

  private session(ref: SessionRef, directory: string): HookedSession {
    const key = keyOf(ref);
    const session =
      this.sessions.get(key) ??
      new HookedSession({ ...ref, directory }, this.intake, this.services.background, this.state);
    this.sessions.set(key, session);
    return session;
  }
}
