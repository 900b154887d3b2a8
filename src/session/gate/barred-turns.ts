import { LRUCache } from 'lru-cache';
import { hash } from '../../base/hash.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import { humanText } from '../../text/human-text.ts';

/** Far more sessions than are run or imported at once. */
const SESSIONS_LIMIT = 256;

/** Keeps out the rest of a turn whose prompt was kept out. It would tell of that prompt, and join the turn before. */
export class BarredTurns {
  private readonly prompts = new LRUCache<string, { tsMs: number; textHash: string }>({ max: SESSIONS_LIMIT });

  /** Must be told of each of a session's events in order, with what the gate left of it. */
  follow(event: AgentEvent, admitted: AgentEvent | undefined): AgentEvent | undefined {
    const session = `${event.agentKind} ${event.agentSessionId}`;
    const barred = this.prompts.get(session);
    if (event.type === 'prompt' && event.agentId === undefined && (barred || !admitted) && humanText(event.text)) {
      this.prompts.set(session, admitted ? undefined : { tsMs: event.tsMs, textHash: hash(event.text) });
      return admitted;
    }
    if (!barred || event.tsMs < barred.tsMs || event.type.startsWith('session-')) return admitted;
    if (event.type !== 'turn' || hash(event.userText) === barred.textHash) return undefined;
    // A client may report a turn without its prompt.
    if (admitted) this.prompts.delete(session);
    return admitted;
  }
}
