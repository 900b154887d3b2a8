import { LRUCache } from 'lru-cache';
import { ZodError } from 'zod';
import type { Hook, Notice } from '../../../agents/hooks/adapter.ts';
import { HOOK_ADAPTERS } from '../../../agents/hooks/adapters.ts';
import { fields } from '../../../agents/transcripts/fields.ts';
import { UsageError } from '../../../base/errors.ts';
import { hash } from '../../../base/hash.ts';
import { isExcluded } from '../../../base/paths.ts';
import { oneLine } from '../../../base/text.ts';
import type { Origin } from '../../../protocol/events.ts';
import type { Delivery, HookKind } from '../../../protocol/hooks.ts';
import type { JournalEvent, SessionRef } from '../../../protocol/journal.ts';
import { explain } from '../../../protocol/method.ts';
import type { Verdict } from '../../../protocol/verdict.ts';
import type { Services } from '../../feature.ts';
import type { Intake } from '../../intake.ts';
import { HookedSession } from './hooked-session.ts';
import type { StateFile } from './state-file.ts';

/** More than anyone runs at once. */
const SESSIONS_LIMIT = 64;
/** A delivery's second copy comes within seconds of the first. */
const RECENT_LIMIT = 2000;
/** For a caller that names no deadline: as long as the shims wait. */
const USUAL_WAIT_MS = 750;
/** One line of a terminal, or two of a narrow one. */
const LINE_LIMIT = 160;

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

function noticeOf(verdicts: Verdict[]): Notice {
  const warning = verdicts.find(({ causes }) => !causes.includes('brief'))?.note;
  return {
    note: verdicts.map(({ note }) => note).join('\n\n'),
    deny: verdicts.some(({ deny }) => deny),
    line: warning ? oneLine(warning, LINE_LIMIT) : undefined,
  };
}

/** Turns deliveries into events, and the guard's verdicts into each client's kind of reply. */
export class Receiver {
  /** Notes given when the client could not hear them, by session and sub-agent. */
  readonly unheard = new LRUCache<string, Verdict[]>({ max: SESSIONS_LIMIT });
  private readonly sessions = new LRUCache<string, HookedSession>({ max: SESSIONS_LIMIT });
  /** Whether each recent delivery was stored. */
  private readonly recent = new LRUCache<string, Promise<boolean>>({ max: RECENT_LIMIT });

  constructor(
    private readonly services: Services,
    private readonly intake: Intake,
    private readonly state: StateFile,
  ) {}

  observe(session: SessionRef, event: JournalEvent): void {
    if (!event.late) this.sessions.peek(keyOf(session))?.observe(event);
  }

  async receive(delivery: Delivery, origin: Origin): Promise<object[]> {
    const names = namesOf(delivery);
    const earlier = names.map((name) => this.recent.get(name)).find(Boolean);
    const replies = (async () => (earlier && (await earlier) ? [] : this.take(delivery, origin)))();
    const stored = replies.then(Boolean, () => false);
    for (const name of names) this.recent.set(name, stored);
    return replies;
  }

  private async take(delivery: Delivery, origin: Origin): Promise<object[]> {
    const { agent, event, tsMs, deadlineMs = tsMs + USUAL_WAIT_MS } = delivery;
    const { kind, hook } = translate(delivery);
    if (!hook || isExcluded(hook.directory, this.services.settings().exclude)) return [];
    // A sub-agent's prompt and stop are its parent's tool call, not a turn of the user's.
    if (hook.agentId && kind !== 'tool' && kind !== 'before-tool') return [];
    this.state.arrived(agent, kind, tsMs);

    const ref = { agentKind: agent, agentSessionId: hook.agentSessionId };
    const verdicts = await this.session(ref, hook.directory).take(hook, { kind, origin, tsMs, deadlineMs });
    if (origin === 'history') return [];
    const said = this.audible(`${keyOf(ref)} ${hook.agentId}`, verdicts, kind, hook.deaf);
    return said.length > 0 ? HOOK_ADAPTERS[agent].reply(noticeOf(said), kind, event) : [];
  }

  /** The notes to give now. One that the client would drop waits for the next prompt or tool result. */
  private audible(listener: string, verdicts: Verdict[], kind: HookKind, deaf = false): Verdict[] {
    const notes = verdicts.filter(({ note }) => note);
    if (notes.some(({ deny }) => deny)) return notes;
    if (deaf) {
      if (notes.length > 0) this.unheard.set(listener, notes);
      return [];
    }
    if (kind !== 'prompt' && kind !== 'tool') return notes;
    const waiting = this.unheard.get(listener) ?? [];
    this.unheard.delete(listener);
    return [...waiting, ...notes];
  }

  private session(ref: SessionRef, current: string): HookedSession {
    const key = keyOf(ref);
    const directory = this.state.directoryOf(key, current);
    const session =
      this.sessions.get(key) ?? new HookedSession({ ...ref, directory }, this.intake, this.services.background);
    this.sessions.set(key, session);
    return session;
  }
}
