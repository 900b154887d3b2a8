import type { ToolCall } from '../../protocol/tool-call.ts';
import { NOTE_MARK } from '../../text/note-text.ts';
import { type ClientCall, hasRun, requestOf, toolKinds } from '../transcripts/calls.ts';
import { quotedAnswers, refusal, withEvidence } from '../transcripts/evidence.ts';
import { fields, integer, prose } from '../transcripts/fields.ts';

const KINDS = toolKinds({
  shell: ['bash', 'shell'],
  read: ['read'],
  search: ['grep', 'glob', 'list'],
  edit: ['edit', 'multiedit', 'write', 'patch', 'apply_patch'],
  delegate: ['task'],
});
const REFUSAL_REASON = /^(?:Error: )?The user rejected permission[^\n]*? feedback: ([\s\S]*)/;

/** `result` is the after-hook's output, a tool part's `state`, or plain text. */
export function opencodeToolCall(call: ClientCall): ToolCall {
  const request = requestOf(call, KINDS);
  if (!hasRun(call)) return request;
  const result = fields(call.result);
  const shown = prose(result.error ?? result.output ?? result.content ?? call.result);
  // The plugin gives a mid-turn note by appending it to the output, which OpenCode then stores.
  const output = shown.split(`\n${NOTE_MARK}`, 1)[0]?.trimEnd();
  const exitCode = request.kind === 'shell' ? integer(fields(result.metadata).exit) : undefined;
  const read = {
    ...request,
    output,
    exitCode,
    isError: Boolean(call.isError || result.status === 'error' || exitCode),
  };
  if (read.isError) return withEvidence(read, exitCode ? [] : refusal(read, REFUSAL_REASON));
  return withEvidence(read, call.name === 'question' ? quotedAnswers(call.input, output ?? '') : []);
}
