import { LRUCache } from 'lru-cache';
import type { ClientCall } from '../transcripts/calls.ts';
import type { Conversation } from '../transcripts/conversation.ts';
import { type Fields, fields, integer, parseJson, prose } from '../transcripts/fields.ts';

const STILL_RUNNING = /^Process running with session ID (\d+)$/m;
/** That line stands in the header, before the command's own output. */
const HEADER_CHARS = 200;
/** Codex itself keeps 64 processes at most. */
const RUNNING_LIMIT = 64;

/** The tool items of a rollout. A slow command's ending arrives as the result of a later `write_stdin` call. */
export class CodexCalls {
  private readonly running = new LRUCache<number, Pick<ClientCall, 'name' | 'input'>>({ max: RUNNING_LIMIT });

  constructor(private readonly conversation: Conversation) {}

  read(item: Fields): void {
    const { calls } = this.conversation;
    switch (item.type) {
      case 'function_call':
      case 'custom_tool_call':
        calls.start(item.call_id, item.name, item.arguments ?? item.input);
        break;
      case 'local_shell_call':
        calls.start(item.call_id, 'local_shell', item.action);
        break;
      case 'function_call_output':
      case 'custom_tool_call_output':
        calls.finish(item.call_id, { ...this.commandEnded(item), result: item.output });
        break;
    }
  }

  /** The command that this result is the end of, when an earlier call started it. */
  private commandEnded(item: Fields): Partial<ClientCall> | undefined {
    const call = this.conversation.calls.find(item.call_id);
    const running = STILL_RUNNING.exec(prose(item.output).slice(0, HEADER_CHARS));
    if (call?.name === 'exec_command' && running)
      this.running.set(Number(running[1]), { name: call.name, input: call.input });
    if (call?.name !== 'write_stdin' || running) return undefined;
    const process = integer(fields(parseJson(prose(call.input))).session_id) ?? -1;
    const command = this.running.get(process);
    this.running.delete(process);
    return command;
  }
}
