import type { JournalEvent } from '../../protocol/journal.ts';
import { replay } from '../../session/replay.ts';

/** These hold no one's words, and token totals stay true while they stay. */
function isWordless(event: JournalEvent): boolean {
  return event.type === 'session-start'
    ? !event.summary
    : ['request', 'session-end', 'identified'].includes(event.type);
}

/** The events of a session that make up each turn: its prompt, its calls, its notes and every version of it. */
export async function eventsByTurn(events: Iterable<JournalEvent>): Promise<Map<string, JournalEvent[]>> {
  const turns = (await replay(events)).turns();
  return new Map(turns.map((turn) => [turn.key, turn.events.filter((event) => !isWordless(event))]));
}
