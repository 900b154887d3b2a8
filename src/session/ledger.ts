import { hash } from '../base/hash.ts';
import type { Origin } from '../protocol/events.ts';
import type { EventBody, JournalEvent } from '../protocol/journal.ts';
import type { RecordedCall } from '../protocol/tool-call.ts';
import type { PlainEvent } from './prepare.ts';

/** An event's own id, where its client gives one, and a print of its content. */
interface Identity {
  id?: string;
  print: string;
}

/** `twin`: a hook already reported it without an id, which the event now supplies. */
export type Novelty = { is: 'new' | 'duplicate' } | { is: 'twin'; id: string; print: string };

export function callFingerprint({ name, command, path }: RecordedCall): string {
  return hash('tool', name, command, path);
}

function identityOf(event: EventBody): Identity | undefined {
  switch (event.type) {
    case 'prompt':
      return { id: event.turnKey && `prompt ${event.turnKey}`, print: hash('prompt', event.text) };
    case 'tool':
      return { id: event.call.id && `tool ${event.call.id}`, print: callFingerprint(event.call) };
    case 'session-start':
      return { print: `start ${event.reason}` };
    case 'stop':
    case 'session-end':
      return { print: event.type };
    default:
      return undefined;
  }
}

/** What stands in for an id when the same history is read twice. */
function momentOf(print: string, tsMs: number): string {
  return `${print} ${tsMs}`;
}

/** No client gives these an id, so a transcript's copy is known only by its coming from history. */
function isNameless(event: EventBody): boolean {
  return event.type !== 'prompt' && event.type !== 'tool';
}

/** The ids under which an event could come again. */
export function idsOf(event: JournalEvent): string[] {
  if (event.type === 'identified') return [event.id];
  const identity = identityOf(event);
  return identity ? [identity.id ?? momentOf(identity.print, event.tsMs)] : [];
}

/** Knows which events a session already holds, so that hooks, the spool and transcripts count each once. */
export class Ledger {
  private readonly ids: Set<string>;
  /** How many events with each print still wait for their twin. */
  private readonly unclaimed = new Map<string, number>();
  private readonly requests = new Map<string, string>();

  constructor(forgottenIds: string[] = []) {
    this.ids = new Set(forgottenIds);
  }

  observe(event: JournalEvent): void {
    for (const id of idsOf(event)) this.ids.add(id);
    if (event.type === 'identified') this.count(event.print, -1);
    if (event.type === 'request') this.requests.set(event.id, JSON.stringify(event.usage));
    const identity = identityOf(event);
    if (identity && !identity.id && (event.live || event.spooled || !isNameless(event))) this.count(identity.print, 1);
  }

  novelty(event: PlainEvent, origin: Origin, isSpooled = false): Novelty {
    if (event.type === 'request') {
      return { is: this.requests.get(event.id) === JSON.stringify(event.usage) ? 'duplicate' : 'new' };
    }
    const identity = identityOf(event);
    if (!identity) return { is: 'new' };
    const { print } = identity;
    // Two live events that look alike are the very repetition that the guard is after.
    if (origin === 'live') return { is: identity.id && this.ids.has(identity.id) ? 'duplicate' : 'new' };
    const id = identity.id ?? momentOf(print, event.tsMs);
    if (this.ids.has(id)) return { is: 'duplicate' };
    // Only a transcript repeats what hooks have told. A spooled stop is a new one, however like the last it looks.
    const canClaim = identity.id !== undefined || (isNameless(event) && !isSpooled);
    return canClaim && this.unclaimed.has(print) ? { is: 'twin', id, print } : { is: 'new' };
  }

  private count(print: string, change: number): void {
    const count = (this.unclaimed.get(print) ?? 0) + change;
    if (count > 0) this.unclaimed.set(print, count);
    else this.unclaimed.delete(print);
  }
}
