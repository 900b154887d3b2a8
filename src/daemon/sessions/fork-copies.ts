import { LRUCache } from 'lru-cache';
import { turnCapsuleId } from '../../memory/turn-capsule.ts';
import type { AgentEvent, AgentEventOf } from '../../protocol/events.ts';
import type { CapsuleLog } from '../../store/capsule-log.ts';

/** A UUID. Shorter keys, such as counters, recur in sessions that have nothing to do with each other. */
const UNIQUE_KEY_LENGTH = 32;
/** How far a hook's time for a prompt can lie from the transcript's, on a machine under load. */
const SAME_PROMPT_MS = 60_000;
/** Far more than are ever imported at once. */
const SESSIONS_LIMIT = 256;

interface Progress {
  isCopying: boolean;
  /** The time of the session's first turn of its own. Copies only come before it. */
  ownFromTsMs: number;
}

/** Drops the history that a forked session copied from one that the workspace already holds. */
export class ForkCopies {
  private readonly sessions = new LRUCache<string, Progress>({ max: SESSIONS_LIMIT });

  constructor(private readonly capsules: Pick<CapsuleLog, 'entries'>) {}

  /** Must be asked about each of a session's imported events, in order. */
  isCopy(event: AgentEvent): boolean {
    if (event.agentId !== undefined) return false;
    const key = `${event.agentKind} ${event.agentSessionId}`;
    if (event.type !== 'prompt') return this.sessions.get(key)?.isCopying ?? false;
    const ownFromTsMs = this.sessions.get(key)?.ownFromTsMs ?? Number.POSITIVE_INFINITY;
    const isCopying = event.tsMs < ownFromTsMs && this.isHeldByAnother(event);
    this.sessions.set(key, { isCopying, ownFromTsMs: isCopying ? ownFromTsMs : Math.min(ownFromTsMs, event.tsMs) });
    return isCopying;
  }

  private isHeldByAnother(prompt: AgentEventOf<'prompt'>): boolean {
    const { agentKind, turnKey = '' } = prompt;
    if (turnKey.length < UNIQUE_KEY_LENGTH) return false;
    for (const { id, tsMs, agentSessionId } of this.capsules.entries.values()) {
      if (Math.abs(tsMs - prompt.tsMs) > SAME_PROMPT_MS || !agentSessionId) continue;
      if (agentSessionId !== prompt.agentSessionId && id === turnCapsuleId({ agentKind, agentSessionId }, turnKey))
        return true;
    }
    return false;
  }
}
