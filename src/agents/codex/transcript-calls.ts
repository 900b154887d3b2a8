import { LRUCache } from 'lru-cache';
import type { ClientCall } from '../transcripts/calls.ts';
import type { Conversation } from '../transcripts/conversation.ts';
import { type Fields, fields, identifier, parseJson, prose, text } from '../transcripts/fields.ts';
import { KEPT_OUTPUT } from '../transcripts/saved-output.ts';
import { itemCall, scriptCall } from './scripts.ts';
import { codexToolCall, printedIn, runningProcess, withEarlier } from './tools.ts';

/** Codex itself keeps 64 processes at most. */
const RUNNING_LIMIT = 64;
/** Begins the id of each call that a script makes. */
const IN_SCRIPT = 'exec-';

/**
 * The calls of a rollout. Most models make them from inside a script, and each is then recorded by an event as it ends.
 * Hooks report a slow command once, at its end, so that is the event which keeps its id.
 */
export class CodexCalls {
  private readonly running = new LRUCache<string, { call: ClientCall; printed: string }>({ max: RUNNING_LIMIT });
  /** The kinds of call that events have recorded since the latest script began. */
  private readonly recorded = new Set<unknown>();
  /** Older clients record a script's commands nowhere. */
  private recordsCommands = false;

  constructor(private readonly conversation: Conversation) {}

  read(item: Fields): void {
    const { calls } = this.conversation;
    if (item.type === 'local_shell_call') calls.start(item.call_id, 'local_shell', item.action);
    else if (item.type === 'function_call' || item.type === 'custom_tool_call') {
      this.recorded.clear();
      calls.start(item.call_id, item.name, item.arguments ?? item.input);
    } else if (item.type === 'function_call_output' || item.type === 'custom_tool_call_output') this.result(item);
  }

  /** Whether the event was the end of a call that no result reports. */
  ended(event: Fields): boolean {
    this.recordsCommands ||= event.type === 'item_completed';
    const call = itemCall(fields(event.item ?? event));
    const process = [...this.running].find(([, running]) => running.call.id === call?.id)?.[0];
    if (!call || (process === undefined && !call.id?.startsWith(IN_SCRIPT))) return false;
    if (process !== undefined) this.running.delete(process);
    const read = codexToolCall(call);
    this.recorded.add(read.kind);
    this.conversation.tool(read);
    return true;
  }

  private result({ call_id: reference, output: result }: Fields): void {
    const { calls } = this.conversation;
    const call = calls.find(reference);
    const process = runningProcess(result);
    if (call?.name === 'exec') this.scriptEnded(reference, { ...call, result });
    else if (call?.name === 'exec_command' && process) {
      this.running.set(process, { call, printed: printedIn(result) });
      calls.finish(reference, { id: identifier(`${call.id}:start`), result });
    } else if (call?.name === 'write_stdin') this.polled(reference, call, result);
    else calls.finish(reference, { result });
  }

  private polled(reference: unknown, poll: ClientCall, result: unknown): void {
    const { calls } = this.conversation;
    const process = String(fields(parseJson(text(poll.input) ?? '')).session_id);
    const running = this.running.get(process);
    if (running && !runningProcess(result)) {
      calls.finish(reference, { ...running.call, result: withEarlier(result, running.printed) });
      this.running.delete(process);
      return;
    }
    if (running) running.printed = (running.printed + printedIn(result)).slice(-KEPT_OUTPUT);
    calls.finish(reference, { result });
  }

  private scriptEnded(reference: unknown, script: ClientCall): void {
    const { calls } = this.conversation;
    const inner = scriptCall(prose(script.input), prose(script.result), this.recordsCommands);
    if (inner && (inner.isError || !this.recorded.has('shell'))) calls.finish(reference, inner);
    else if (
      this.recorded.size > 0 &&
      (this.recordsCommands || !/tools\.(?:exec|shell)_command/.test(prose(script.input)))
    )
      calls.drop(reference);
    else calls.finish(reference, { result: script.result });
  }
}
