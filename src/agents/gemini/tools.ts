import type { Evidence, ToolCall } from '../../protocol/tool-call.ts';
import { withoutTagged } from '../../text/tagged.ts';
import { type ClientCall, hasRun, requestOf, toolKinds } from '../transcripts/calls.ts';
import { answers, plan, refusal, withEvidence } from '../transcripts/evidence.ts';
import { fields, objects, parseJson, prose, text } from '../transcripts/fields.ts';
import { clientFile } from '../transcripts/saved-output.ts';

const KINDS = toolKinds({
  shell: ['run_shell_command'],
  read: ['read_file', 'read_many_files'],
  search: ['grep_search', 'search_file_content', 'glob', 'list_directory'],
  edit: ['replace', 'write_file'],
  delegate: ['invoke_agent', 'delegate_to_agent', 'codebase_investigator', 'generalist'],
});
const HOOK_CONTEXT = /<(hook_context)>/g;
const UNTRUSTED_TAGS = /^<untrusted_context>\n|\n<\/untrusted_context>$/g;
const EXIT_LINE = /^Exit Code: (-?\d{1,10})$/m;
const STATUS_LINES = /^(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*\n?/gm;
/** Only a failure has an exit line, so a command that has this line without one has succeeded. */
const ENDED_LINE = /^Process Group PGID: /m;
const BACKGROUNDED = /^Command (?:is running in|moved to) background/;
const APPROVED_PLAN = /^Plan approved\.[\s\S]*? stored at: (.+)/;
const PLAN_FILE = /\/\.gemini\/tmp\/.+\/plans\/[^/]+\.md$/;
const PLAN_FEEDBACK = /^Plan rejected\. User feedback: ([\s\S]*?)(?:\n\nThe plan is stored at[\s\S]*)?$/;

function evidenceIn(call: ToolCall, input: unknown): Evidence[] {
  if (call.name === 'exit_plan_mode')
    return [
      ...refusal(call, PLAN_FEEDBACK),
      ...plan(clientFile(APPROVED_PLAN.exec(call.output ?? '')?.[1], PLAN_FILE)),
    ];
  if (call.name !== 'ask_user') return [];
  const given = fields(fields(parseJson(call.output ?? '')).answers);
  return answers(input, (_, index) => given[index]);
}

/** `result` is a hook's `tool_response`, a recorded call's `result` list, or plain text. */
export function geminiToolCall(call: ClientCall): ToolCall {
  const request = requestOf(call, KINDS);
  if (!hasRun(call)) return request;
  const recorded = objects(call.result)[0]?.functionResponse;
  const result = fields(recorded ? fields(recorded).response : call.result);
  const error = text(result.error) ?? text(fields(result.error).message);
  const shown = error ?? prose(result.llmContent ?? result.output ?? call.result);
  const output = withoutTagged(shown, HOOK_CONTEXT).trimEnd().replace(UNTRUSTED_TAGS, '');
  const failed = Boolean(call.isError) || error !== undefined;
  const read = { ...request, output, isError: failed };
  if (request.kind !== 'shell') return withEvidence(read, evidenceIn(read, call.input));
  if (BACKGROUNDED.test(output)) return { ...read, unfinished: true };
  const exit = EXIT_LINE.exec(output)?.[1] ?? (!failed && ENDED_LINE.test(output) ? '0' : undefined);
  const exitCode = exit === undefined ? undefined : Number(exit);
  const own = output.replace(/^Output: /, '').replace(STATUS_LINES, '');
  return { ...request, output: own.trimEnd(), exitCode, isError: failed || Boolean(exitCode) };
}
