import type { JournalEvent } from '../../protocol/journal.ts';

/** These hold no one's words, and token totals stay true while they stay. */
const WORDLESS = new Set<JournalEvent['type']>(['request', 'session-start', 'session-end']);

/** The events of a session that make up one turn: its prompt, its calls, its notes and every version of it. */
export function eventsOfTurn(events: JournalEvent[], turnKey: string): JournalEvent[] {
  const turns = events.filter((event) => event.type === 'turn');
  const keys = new Set([turnKey, ...turns.flatMap((turn) => (turn.turnKey === turnKey && turn.replacesKey) || [])]);
  const versions = turns.filter((turn) => keys.has(turn.turnKey));
  const [first] = versions;
  if (!first) return [];

  const earlier = new Set(turns.filter(({ seq }) => seq < first.seq).map((turn) => turn.turnKey));
  const isPrompt = (event: JournalEvent): boolean => event.type === 'prompt' && !event.late;
  // A client that reports no prompts parts its turns with `turn` events alone.
  const opensTurn = (event: JournalEvent): boolean =>
    event.type === 'turn' && !keys.has(event.turnKey) && turns.find((turn) => turn.turnKey === event.turnKey) === event;
  const before = events.findLast(
    (event) => event.seq < first.seq && (isPrompt(event) || (opensTurn(event) && !event.late)),
  );
  const after = events.find(
    (event) => event.seq > first.seq && (isPrompt(event) || (opensTurn(event) && !earlier.has(replacedBy(event)))),
  );
  const lastSeq = after?.type === 'turn' ? first.seq : (after?.seq ?? Number.POSITIVE_INFINITY) - 1;

  // What was read from a transcript afterwards stands out of place, and is known by its time.
  const isAdrift = (event: JournalEvent): boolean =>
    event.late === true || (event.agentId !== undefined && !event.live);
  const fromTsMs = Math.min(first.tsMs, before?.type === 'prompt' ? before.tsMs : first.tsMs);
  const isOwn = (event: JournalEvent): boolean => {
    if (event.type === 'turn') return keys.has(event.turnKey);
    if (event.type === 'prompt' && event.turnKey === turnKey) return true;
    if (isAdrift(event)) return event.tsMs >= fromTsMs && event.tsMs < (after?.tsMs ?? Number.POSITIVE_INFINITY);
    return event.seq >= (before?.seq ?? 0) && event.seq <= lastSeq;
  };
  return events.filter((event) => !WORDLESS.has(event.type) && event.type !== 'identified' && isOwn(event));
}

function replacedBy(event: JournalEvent): string {
  return (event.type === 'turn' && event.replacesKey) || '';
}
