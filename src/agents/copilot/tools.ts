import type { Evidence, ToolCall } from '../../protocol/tool-call.ts';
import { type ClientCall, hasRun, requestOf, toolKinds } from '../transcripts/calls.ts';
import { answers, plan, refusal, withEvidence } from '../transcripts/evidence.ts';
import { fields, parseJson, text } from '../transcripts/fields.ts';
import type { JobCall } from '../transcripts/jobs.ts';
import { savedOutput } from '../transcripts/saved-output.ts';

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
const POLL_TOOL = /^(?:read|write)_(?:bash|powershell)$/;
const EXIT_LINE = /^<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>$/m;
const RUNNING_LINE =
  /^<command (?:with|started in [a-z ]*background with) (?:shellId|sessionId|id): ([^\s>]+)[^\n]*>\s*(?![\s\S])/m;
const SAVED = /^Output too large to read at once.*? Saved to: (.+)/;
const RESULT_FILE = /\/\d+-copilot-tool-output-[\w-]+\.txt$/;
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

/** A command that outlasts the wait goes on, and its end comes as the result of a later call that names its shell. */
function shellResult(call: ToolCall, shellId: string | undefined): JobCall {
  const { output: shown = '', kind, isError } = call;
  const running = RUNNING_LINE.exec(shown);
  if (running) {
    const role = kind === 'shell' ? 'start' : 'poll';
    return { ...call, unfinished: true, job: { name: running[1] ?? '', role, printed: shown.slice(0, running.index) } };
  }
  const exit = EXIT_LINE.exec(shown);
  const exitCode = exit ? Number(exit[1]) : undefined;
  const output = shown.slice(0, exit?.index).trimEnd();
  const saved = SAVED.exec(output)?.[1];
  return {
    ...call,
    ...(saved ? savedOutput(saved, RESULT_FILE, output) : { output }),
    exitCode,
    isError: isError || Boolean(exitCode),
    job: kind !== 'shell' && exit && shellId ? { name: shellId, role: 'poll' } : undefined,
  };
}

/** Old clients had one editor tool, whose `command` says which of today's tools it stands for. */
function ownName(name: string, input: unknown): string {
  if (name !== 'str_replace_editor') return OWN_NAMES.get(name) ?? name;
  return fields(input).command === 'view' ? 'view' : 'edit';
}

/** `result` is a hook's `toolResult` in either spelling, a transcript's `result` or `error`, or plain text. */
export function copilotToolCall(call: ClientCall): JobCall {
  // Older clients send the arguments as JSON text; a patch is text that is not JSON.
  const input = typeof call.input === 'string' ? (parseJson(call.input) ?? call.input) : call.input;
  const request = requestOf({ ...call, name: ownName(call.name, input), input }, KINDS);
  if (!hasRun(call)) return request;
  const result = fields(call.result);
  const output =
    text(call.result) ??
    text(result.textResultForLlm ?? result.text_result_for_llm ?? result.content ?? result.message);
  const isError = call.isError ?? (result.resultType ?? result.result_type ?? 'success') !== 'success';
  const read = { ...request, output, isError };
  const { shellId, sessionId } = fields(input);
  const isShell = request.kind === 'shell' || POLL_TOOL.test(call.name);
  return withEvidence(isShell ? shellResult(read, text(shellId ?? sessionId)) : read, evidenceIn(read, input));
}
