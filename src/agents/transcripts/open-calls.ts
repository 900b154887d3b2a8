import type { ToolCall } from '../../protocol/tool-call.ts';
import type { ClientCall } from './calls.ts';
import type { Conversation } from './conversation.ts';
import { identifier } from './fields.ts';

/** Far more than any agent runs at once. */
const OPEN_LIMIT = 256;
/** A call that began longer ago than this and has no result is no longer running. */
const RUNNING_MS = 60 * 60_000;
const NO_RESULT = 'Tool call was interrupted.';

interface OpenCall {
  /** The transcript's own id, by which the result refers to it, even where a scrubber made all ids equal. */
  reference: unknown;
  call: ClientCall;
  agentId: string | undefined;
  tsMs: number;
}

/** Joins calls to their results, which transcripts record apart and in any order. */
export class OpenCalls {
  private open: OpenCall[] = [];

  constructor(
    private readonly conversation: Conversation,
    private readonly toolCall: (call: ClientCall) => ToolCall,
  ) {}

  find(reference: unknown): ClientCall | undefined {
    return this.open.find((open) => open.reference === reference)?.call;
  }

  /** Announcing a call twice changes nothing. */
  start(reference: unknown, name: unknown, input: unknown): void {
    const { agentId, tsMs } = this.conversation;
    const id = identifier(reference);
    this.conversation.unfinished();
    if (id && this.find(id)) return;
    const call = { id: id ?? this.conversation.makeId(), name: identifier(name) ?? 'unknown', input };
    this.open.push({ reference, call, agentId, tsMs });
    if (this.open.length > OPEN_LIMIT) this.abandon((open) => open === this.open[0]);
  }

  finish(reference: unknown, outcome: Partial<ClientCall>): ToolCall | undefined {
    const open = this.drop(reference);
    const call = open && this.toolCall({ ...open, ...outcome, result: outcome.result ?? '' });
    if (call) this.conversation.tool(call);
    return call;
  }

  /** Takes a call off the list without reporting it. */
  drop(reference: unknown): ClientCall | undefined {
    const index = this.open.findIndex((open) => open.reference === reference);
    return index < 0 ? undefined : this.open.splice(index, 1)[0]?.call;
  }

  /** The user has moved on, so the main agent's open calls will never get results. */
  abandonOwn(): void {
    this.abandon((open) => !open.agentId);
  }

  /** At the end of a file. A recent call may be running still, and storing it now would shut out its result. */
  abandonStale(): void {
    this.abandon((open) => open.tsMs < Date.now() - RUNNING_MS);
  }

  private abandon(isOver: (open: OpenCall) => boolean): void {
    const over = this.open.filter(isOver);
    this.open = this.open.filter((open) => !over.includes(open));
    const current = this.conversation.agentId;
    for (const { call, agentId } of over) {
      this.conversation.agentId = agentId;
      this.conversation.tool(this.toolCall({ ...call, result: NO_RESULT, isError: true }));
    }
    this.conversation.agentId = current;
  }
}
