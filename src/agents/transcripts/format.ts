import type { ToolCall } from '../../protocol/tool-call.ts';
import type { ClientCall } from './calls.ts';
import type { Conversation } from './conversation.ts';
import type { Fields } from './fields.ts';

/** Tells a conversation what one entry says. False for an entry of an unknown kind. */
export type EntryReader = (entry: Fields) => boolean;

/** How one agent writes its sessions. A file that is a single JSON document is one entry. */
export interface Format {
  agentKind: string;
  toolCall(call: ClientCall): ToolCall;
  /** Whether an entry from the start of a file can only be this agent's. */
  recognises(entry: Fields): boolean;
  reader(conversation: Conversation, path: string): EntryReader;
  /** The files and folders in which the agent keeps its history, whether or not they exist. */
  history(home: string, env: NodeJS.ProcessEnv): string[];
}
