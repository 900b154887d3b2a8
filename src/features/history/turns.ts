import type { JournalEvent, JournalEventOf } from '../../protocol/journal.ts';
import type { RecordedCall } from '../../protocol/tool-call.ts';
import { humanText } from '../../text/human-text.ts';

/** One request and all that happened for it, sub-agents' work included. */
export interface Turn {
  tsMs: number;
  /** What a person typed; empty when a machine did, or when the client sent only calls. */
  request: string;
  prompt?: JournalEventOf<'prompt'>;
  /** The latest revision of its record; absent while it is open. */
  record?: JournalEventOf<'turn'>;
  events: JournalEvent[];
}

export function ofType<Type extends JournalEvent['type']>(events: JournalEvent[], type: Type): JournalEventOf<Type>[] {
  return events.filter((event): event is JournalEventOf<Type> => event.type === type);
}

export function callsIn(events: JournalEvent[]): RecordedCall[] {
  return ofType(events, 'tool').map(({ call }) => call);
}

/** The journal has events in order, but for a sub-agent's transcript and what a transcript adds to the hooks. */
export function inOrder(events: JournalEvent[]): JournalEvent[] {
  return events.some(({ late, agentId }) => late || agentId) ? events.toSorted((a, b) => a.tsMs - b.tsMs) : events;
}

/** Splits a session at its prompts. A client that sends no prompts marks the end of each turn with its record. */
export function splitTurns(events: JournalEvent[]): Turn[] {
  const turns: Turn[] = [];
  const byKey = new Map<string | undefined, Turn>();
  /** How many of the last turn's events a record has claimed. */
  let claimed = 0;

  const open = (turn: Turn): Turn => {
    turns.push(turn);
    claimed = 0;
    return turn;
  };
  const place = (record: JournalEventOf<'turn'>): Turn => {
    const last = turns.at(-1);
    const known = byKey.get(record.turnKey) ?? byKey.get(record.replacesKey);
    if (known) return known;
    if (last && !last.record) return last;
    return open({ tsMs: record.tsMs, request: '', events: last?.events.splice(claimed) ?? [] });
  };

  for (const event of events) {
    if (event.type === 'prompt' && !event.agentId) {
      const turn = open({ tsMs: event.tsMs, request: humanText(event.text), prompt: event, events: [] });
      if (event.turnKey) byKey.set(event.turnKey, turn);
    } else if (event.type === 'turn' && !event.agentId) {
      const turn = place(event);
      turn.record = event;
      turn.request ||= humanText(event.userText);
      byKey.set(event.turnKey, turn);
      if (turn === turns.at(-1)) claimed = turn.events.length;
    } else {
      (turns.at(-1) ?? open({ tsMs: event.tsMs, request: '', events: [] })).events.push(event);
    }
  }
  return turns.filter((turn) => turn.prompt || turn.record || turn.events.some(({ type }) => type === 'tool'));
}
