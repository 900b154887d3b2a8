import type { AgentEvent } from '../../protocol/events.ts';
import type { HookKind } from '../../protocol/hooks.ts';

type Body<Event> = Event extends AgentEvent
  ? Omit<Event, 'directory' | 'agentKind' | 'agentSessionId' | 'agentId' | 'tsMs'>
  : never;
export type HookEvent = Body<AgentEvent>;

/** A hook's payload in Waymark's terms. */
export interface Hook {
  directory: string;
  /** For a sub-agent, its parent's. */
  agentSessionId: string;
  agentId?: string;
  transcriptPath?: string;
  /** Holds the transcripts of the session's sub-agents, where those are files of their own. */
  subAgentFolder?: string;
  events: HookEvent[];
  /** For a stop that comes without its reply: looks for the reply, which the client writes a moment later. */
  findReply?(): string | undefined;
  /** Set where the reply comes in a hook of its own. Its event waits for the stop. */
  precedesStop?: boolean;
  /** The turn in full, from a client that hands over its transcript instead of naming a file. */
  history?: AgentEvent[];
  /** Set when the client would drop a note given now, which then waits for a later hook. */
  deaf?: boolean;
}

/** What a client is to be told. */
export interface Notice {
  note: string;
  deny: boolean;
  /** For the user to see, where the client can show it. */
  line?: string;
}

/** Translates between one client's hooks and Waymark. */
export interface HookAdapter {
  /** By the client's own names for its events. */
  kinds: Record<string, HookKind>;
  /** Undefined for a payload to ignore. Throws a UsageError for one that lacks what every hook has. */
  read(payload: unknown, kind: HookKind, event: string): Hook | undefined;
  reply(notice: Notice, kind: HookKind, event: string): object[];
}
