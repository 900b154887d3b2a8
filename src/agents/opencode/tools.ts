import { NOTE_MARK } from '../../text/note-text.ts';
import { type ClientCall, hasRun, requestOf, toolKinds } from '../transcripts/calls.ts';
import { quotedAnswers, refusal, withEvidence } from '../transcripts/evidence.ts';
import { fields, integer, prose, text } from '../transcripts/fields.ts';
import type { JobCall } from '../transcripts/jobs.ts';

const KINDS = toolKinds({
  shell: ['bash', 'shell'],
  read: ['read'],
  search: ['grep', 'glob', 'list'],
  edit: ['edit', 'multiedit', 'write', 'patch', 'apply_patch'],
  delegate: ['task', 'subagent'],
});
const REFUSAL_REASON = /^(?:Error: )?The user rejected permission[^\n]*? feedback: ([\s\S]*)/;
/** Version 2 adds this to a command's own output. */
const EXIT_LINE = /\s*Exited with code -?\d+$/;

/** `result` is the after-hook's output, a tool part's `state`, or plain text. */
export function opencodeToolCall(call: ClientCall): JobCall {
  const request = requestOf(call, KINDS);
  if (!hasRun(call)) return request;
  const result = fields(call.result);
  const shown = prose(fields(result.error).message ?? result.error ?? result.output ?? result.content ?? call.result);
  // The plugin gives a mid-turn note by appending it to the output, which OpenCode then stores.
  const output = shown.split(`\n${NOTE_MARK}`, 1)[0]?.trimEnd() ?? '';
  const { exit, shellID, status, source } = request.kind === 'shell' ? fields(result.metadata) : fields(undefined);
  const name = text(shellID);
  if (name && status === 'running') return { ...request, output, unfinished: true, job: { name, role: 'start' } };
  const exitCode = integer(exit);
  const read: JobCall = {
    ...request,
    output: exitCode ? output.replace(EXIT_LINE, '') : output,
    exitCode,
    isError: Boolean(call.isError || result.status === 'error' || exitCode),
  };
  if (name && source === 'shell') return { ...read, isError: exitCode !== 0, job: { name, role: 'notice' } };
  if (read.isError) return withEvidence(read, exitCode ? [] : refusal(read, REFUSAL_REASON));
  return withEvidence(read, call.name === 'question' ? quotedAnswers(call.input, output) : []);
}
