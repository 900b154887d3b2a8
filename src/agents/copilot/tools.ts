import type { Evidence, ToolCall } from '../../protocol/tool-call.ts';
import { type ClientCall, hasRun, requestOf, toolKinds } from '../transcripts/calls.ts';
import { answers, plan, refusal, withEvidence } from '../transcripts/evidence.ts';
import { fields, parseJson, text } from '../transcripts/fields.ts';

const KINDS = toolKinds({
  shell: ['bash', 'powershell'],
  read: ['view'],
  search: ['grep', 'rg', 'glob'],
  edit: ['edit', 'create', 'str_replace', 'apply_patch'],
  delegate: ['task'],
});
/** Hooks written for Claude Code get Claude's names for Copilot's tools. */
const OWN_NAMES = new Map([
  ['Bash', 'bash'],
  ['Read', 'view'],
  ['Edit', 'edit'],
  ['Write', 'create'],
  ['Grep', 'grep'],
  ['Glob', 'glob'],
  ['Task', 'task'],
  ['Agent', 'task'],
]);
const EXIT_LINE = /^<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>$/m;
const ANSWER = /^User (?:selected|responded):\s*([\s\S]*)/;
const REFUSAL_REASON = /^(?:The user rejected|Plan (?:was )?not approved)[\s\S]{0,200}?feedback:\s*([\s\S]*)/i;

function evidenceIn(call: ToolCall, input: unknown): Evidence[] {
  const { name, isError, output = '' } = call;
  const { question, message, summary } = fields(input);
  if (name === 'ask_user' && !isError)
    return answers({ questions: [{ question: question ?? message }] }, () => ANSWER.exec(output)?.[1]);
  if (name === 'exit_plan_mode' && output.startsWith('Plan approved')) return plan(summary);
  return isError || name === 'exit_plan_mode' ? refusal(call, REFUSAL_REASON) : [];
}

/** Old clients had one editor tool, whose `command` says which of today's tools it stands for. */
function ownName(name: string, input: unknown): string {
  if (name !== 'str_replace_editor') return OWN_NAMES.get(name) ?? name;
  return fields(input).command === 'view' ? 'view' : 'edit';
}

/** `result` is a hook's `toolResult` in either spelling, a transcript's `result` or `error`, or plain text. */
export function copilotToolCall(call: ClientCall): ToolCall {
  // Older clients send the arguments as JSON text; a patch is text that is not JSON.
  const input = typeof call.input === 'string' ? (parseJson(call.input) ?? call.input) : call.input;
  const request = requestOf({ ...call, name: ownName(call.name, input), input }, KINDS);
  if (!hasRun(call)) return request;
  const result = fields(call.result);
  const output =
    text(call.result) ??
    text(result.textResultForLlm ?? result.text_result_for_llm ?? result.content ?? result.message);
  const isError = call.isError ?? (result.resultType ?? result.result_type ?? 'success') !== 'success';
  const exit = request.kind === 'shell' && output ? EXIT_LINE.exec(output) : null;
  const read = { ...request, output, isError };
  if (!exit) return withEvidence(read, evidenceIn(read, input));
  const exitCode = Number(exit[1]);
  return { ...request, output: output?.slice(0, exit.index).trimEnd(), exitCode, isError: isError || exitCode !== 0 };
}
