import { LRUCache } from 'lru-cache';
import { turnCapsuleId } from '../protocol/capsule.ts';
import type { SessionRef } from '../protocol/journal.ts';
import { CLOCK_SLACK_MS, forgottenSpans, promptPrint } from '../store/forgotten.ts';
import { isUniqueId, sessionId } from '../store/journal.ts';
import type { Workspace } from '../store/workspace.ts';
import type { Workspaces } from '../store/workspaces.ts';
import type { PreparedEvent } from './prepare.ts';

type Prompt = Extract<PreparedEvent, { type: 'prompt' }>;

/** How far a hook's time for a prompt can lie from the transcript's, on a machine under load. */
const SAME_PROMPT_MS = 60_000;
/** Far more than are ever imported at once. */
const SESSIONS_LIMIT = 256;

interface Progress {
  isCopying: boolean;
  /** The time of the session's first turn of its own. Copies of what is held only come before it. */
  ownFromTsMs: number;
}

function isHeld({ capsules }: Workspace, { agentKind, agentSessionId: own }: SessionRef, prompt: Prompt): boolean {
  const { turnKey = '' } = prompt;
  for (const { id, tsMs, agentSessionId } of isUniqueId(turnKey) ? capsules.entries.values() : []) {
    if (Math.abs(tsMs - prompt.tsMs) > SAME_PROMPT_MS || !agentSessionId) continue;
    if (agentSessionId !== own && id === turnCapsuleId({ agentKind, agentSessionId }, turnKey)) return true;
  }
  return false;
}

function wasForgotten(workspace: Workspace, session: SessionRef, { turnKey = '', text, tsMs }: Prompt): boolean {
  return forgottenSpans(workspace)
    .all()
    .filter((span) => span.agentKind === session.agentKind && span.agentSessionId !== session.agentSessionId)
    .some(
      (span) =>
        (isUniqueId(turnKey) && workspace.capsules.forgotten.has(turnCapsuleId(span, turnKey))) ||
        span.prompts?.some(
          (prompt) => Math.abs(prompt.tsMs - tsMs) <= CLOCK_SLACK_MS && prompt.print === promptPrint(text),
        ),
    );
}

/** Drops the history that a forked session copied from one that the home holds, or has forgotten. */
export class ForkCopies {
  private readonly sessions = new LRUCache<string, Progress>({ max: SESSIONS_LIMIT });

  constructor(private readonly workspaces: Pick<Workspaces, 'all'>) {}

  /** Must be asked about each of a session's imported events, in order. */
  isCopy(session: SessionRef, event: PreparedEvent): boolean {
    if (event.agentId !== undefined) return false;
    const key = sessionId(session);
    if (event.type !== 'prompt') return this.sessions.get(key)?.isCopying ?? false;
    const ownFromTsMs = this.sessions.get(key)?.ownFromTsMs ?? Number.POSITIVE_INFINITY;
    const isCopying = this.workspaces
      .all()
      .some(
        (workspace) =>
          wasForgotten(workspace, session, event) || (event.tsMs < ownFromTsMs && isHeld(workspace, session, event)),
      );
    this.sessions.set(key, { isCopying, ownFromTsMs: isCopying ? ownFromTsMs : Math.min(ownFromTsMs, event.tsMs) });
    return isCopying;
  }
}
