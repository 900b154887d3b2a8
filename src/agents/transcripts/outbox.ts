import type { AgentEvent, AgentEventOf } from '../../protocol/events.ts';

/** A request's usage is rewritten by each of its entries, among which a batch of parallel results can fall. */
const HELD_BACK = 64;

/** Events that were read and not yet handed on. The latest wait, so that a request goes out once, complete. */
export class Outbox {
  private readonly events: AgentEvent[] = [];
  private readonly requests = new Map<string, AgentEventOf<'request'>>();

  add(event: AgentEvent): void {
    if (event.type === 'request') {
      const waiting = this.requests.get(event.id);
      if (waiting?.agentSessionId === event.agentSessionId) {
        waiting.usage = event.usage;
        return;
      }
      this.requests.set(event.id, event);
    }
    this.events.push(event);
  }

  /** Puts the last event ahead of the `count` before it, for a request that was recorded after its calls' results. */
  moveAhead(count: number): void {
    const last = this.events.pop();
    if (!last) return;
    const index = Math.max(this.events.length - count, this.events.findLastIndex(({ type }) => type !== 'tool') + 1);
    last.tsMs = this.events[index]?.tsMs ?? last.tsMs;
    this.events.splice(index, 0, last);
  }

  /** The events that no later entry will change. */
  takeSettled(): AgentEvent[] {
    const settled = this.events.splice(0, Math.max(0, this.events.length - HELD_BACK));
    for (const event of settled) if (event.type === 'request') this.requests.delete(event.id);
    return settled;
  }

  takeAll(): AgentEvent[] {
    this.requests.clear();
    return this.events.splice(0);
  }
}
