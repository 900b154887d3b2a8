import { LRUCache } from 'lru-cache';
import { ZodError } from 'zod';
import type { Hook } from '../../../agents/hooks/adapter.ts';
import { HOOK_ADAPTERS } from '../../../agents/hooks/adapters.ts';
import { fields } from '../../../agents/transcripts/fields.ts';
import { UsageError } from '../../../base/errors.ts';
import { hash } from '../../../base/hash.ts';
import { oneLine } from '../../../base/text.ts';
import type { Origin } from '../../../protocol/events.ts';
import type { Delivery, HookKind } from '../../../protocol/hooks.ts';
import type { JournalEvent, SessionRef } from '../../../protocol/journal.ts';
import { explain } from '../../../protocol/method.ts';
import type { Services } from '../../feature.ts';
import type { Intake } from '../../intake.ts';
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
  /** Keeps the notes in the replies for later, when it turns out that the shim had stopped listening. */
  missed?(): void;
}

const keyOf = ({ agentKind, agentSessionId }: SessionRef): string => `${agentKind} ${agentSessionId}`;

/** The same for a delivery's spooled copy and, where the client stamps its payloads, for a hook installed twice. */
function namesOf({ id, agent, event, payload }: Delivery): string[] {
  return fields(payload).timestamp === undefined ? [id] : [id, hash(agent, event, JSON.stringify(payload))];
}

function translate({ agent, event, payload }: Delivery): { kind: HookKind; hook: Hook | undefined } {
  const { kinds, read } = HOOK_ADAPTERS[agent];
  const kind = Object.hasOwn(kinds, event) ? kinds[event] : undefined;
  if (!kind) throw new UsageError(`event: ${agent} has no hook "${oneLine(event)}"`);
  try {
    return { kind, hook: read(payload, kind, event) };
  } catch (error) {
    throw error instanceof ZodError ? new UsageError(`payload: ${explain(error)}`) : error;
  }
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
  readonly unheard = new Unheard();
  private readonly sessions = new LRUCache<string, HookedSession>({ max: SESSIONS_LIMIT });
  /** Undefined for a delivery that could not be stored. */
  private readonly recent = new LRUCache<string, Promise<Taken | undefined>>({ max: RECENT_LIMIT });

  constructor(
    private readonly services: Services,
    private readonly intake: Intake,
    private readonly state: StateFile,
  ) {}

  observe(session: SessionRef, event: JournalEvent): void {
    if (!event.late) this.sessions.peek(keyOf(session))?.observe(event);
  }

  /** `isAwaited`: whether the shim is still there to print the replies. */
  async receive(delivery: Delivery, isAwaited: boolean): Promise<object[]> {
    const taken = this.takeOnce(delivery, isAwaited);
    const settled = taken.catch(() => undefined);
    for (const name of namesOf(delivery)) this.recent.set(name, settled);
    return (await taken).replies;
  }

  private async takeOnce(delivery: Delivery, isAwaited: boolean): Promise<Taken> {
    const [own, twin] = namesOf(delivery).map((name) => this.recent.get(name));
    const earlier = await (own ?? twin);
    if (!earlier) return this.take(delivery, isAwaited);
    if (own) earlier.missed?.();
    return { replies: [] };
  }

  private async take(delivery: Delivery, isAwaited: boolean): Promise<Taken> {
    const { agent, event, tsMs, deadlineMs = tsMs + USUAL_WAIT_MS } = delivery;
    const { kind, hook } = translate(delivery);
    if (!hook) return { replies: [] };
    this.state.arrived(agent, kind, tsMs);

    const ref = { agentKind: agent, agentSessionId: hook.agentSessionId };
    const origin = originOf(delivery, kind, isAwaited);
    const { gate } = this.services;
    const isClosed = gate.closure(hook.directory) !== undefined;
    const session = this.session(ref, this.state.directoryOf(keyOf(ref), hook.directory, isClosed));
    const verdicts = await session.take(hook, { kind, origin, tsMs, deadlineMs });
    if (isClosed || gate.closure(session.address.directory)) return { replies: [] };
    const notes = origin === 'live' ? verdicts.filter(({ note }) => note) : [];
    const listener = `${keyOf(ref)} ${hook.agentId}`;
    if (!isAwaited || (hook.deaf && !notes.some(({ deny }) => deny))) {
      this.unheard.hold(listener, notes);
      return { replies: [] };
    }
    if (kind === 'prompt' || kind === 'tool') notes.unshift(...this.unheard.take(listener));
    if (notes.length === 0) return { replies: [] };
    return {
      replies: HOOK_ADAPTERS[agent].reply(noticeOf(notes), kind, event),
      missed: DEFERRABLE.has(kind) ? () => this.unheard.hold(listener, notes) : undefined,
    };
  }

  private session(ref: SessionRef, directory: string): HookedSession {
    const key = keyOf(ref);
    const session =
      this.sessions.get(key) ?? new HookedSession({ ...ref, directory }, this.intake, this.services.background);
    this.sessions.set(key, session);
    return session;
  }
}
