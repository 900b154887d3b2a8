import type { Evidence, ToolCall } from '../../protocol/tool-call.ts';
import { tagged, withoutTagged } from '../../text/tagged.ts';
import { type ClientCall, hasRun, requestOf, toolKinds } from '../transcripts/calls.ts';
import { answers, plan, quotedAnswers, refusal, withEvidence } from '../transcripts/evidence.ts';
import { type Fields, fields, isFields, prose, strings, text } from '../transcripts/fields.ts';

const KINDS = toolKinds({
  shell: ['Bash', 'PowerShell'],
  read: ['Read', 'NotebookRead'],
  search: ['Grep', 'Glob', 'LS'],
  edit: ['Edit', 'MultiEdit', 'Write', 'NotebookEdit'],
  delegate: ['Task', 'Agent'],
});
const REMINDER = /<(system-reminder)>/g;
const EXIT_LINE = /^(?:Error: )?Exit code (\d{1,10})(?:\n|$)/;
const BACKGROUNDED = /^Command (?:running in background|was manually backgrounded|did not complete within)/;
/** Asking to talk a question over is also worded as a refusal, with a reason that Claude Code wrote. */
const REFUSAL_REASON =
  /^(?:The user doesn't want to proceed|Permission for this tool use was denied)[^\n]*the user said:\n(?!The user wants to clarify|The user has indicated they)([\s\S]*?)(?:\n\nNote: The user's next message[\s\S]*)?$/;
const APPROVED_PLAN = /^## Approved Plan[^\n]*\n([\s\S]*)/m;

export const isPlanTool = (name: unknown): boolean => name === 'ExitPlanMode' || name === 'exit_plan_mode';

/** The post-tool hook gets a tool's own result object, where the transcript has the text that the model saw. */
function resultText(result: unknown): string {
  if (!isFields(result)) return prose(result);
  if ('stdout' in result) return [text(result.stdout), text(result.stderr)].filter(Boolean).join('\n');
  if ('filePath' in result) return '';
  const content = prose(fields(result.file).content ?? result.content ?? result.result);
  return content || strings(result.filenames).join('\n');
}

function isUnfinished(call: ClientCall, output: string): boolean {
  const { backgroundTaskId, interrupted } = fields(call.result);
  return Boolean(fields(call.input).run_in_background || backgroundTaskId || interrupted) || BACKGROUNDED.test(output);
}

function evidenceIn(call: ToolCall, { input, result }: ClientCall): Evidence[] {
  const { name, isError, output = '' } = call;
  if (isError) return refusal(call, REFUSAL_REASON);
  if (isPlanTool(name)) {
    const shown = APPROVED_PLAN.exec(output)?.[1] ?? fields(input).plan;
    return plan(output.startsWith('User has approved') ? shown : fields(result).plan);
  }
  if (name !== 'AskUserQuestion') return [];
  const given = fields(result).answers;
  return isFields(given) ? answers(input, ({ question }) => given[prose(question)]) : quotedAnswers(input, output);
}

/** `result` is a `tool_response`, a failure's `error` or a `tool_result`'s content. Without `isError`, the text tells. */
export function claudeToolCall(call: ClientCall): ToolCall {
  const read = readCall(call);
  return withEvidence(read, evidenceIn(read, call));
}

function readCall(call: ClientCall): ToolCall {
  const request = requestOf(call, KINDS);
  if (!hasRun(call)) return request;
  const output = withoutTagged(resultText(call.result), REMINDER).trimEnd();
  if (output.startsWith('<tool_use_error>')) {
    return { ...request, output: tagged(output, 'tool_use_error') ?? output, isError: true };
  }
  const isError = call.isError ?? false;
  if (request.kind !== 'shell') return { ...request, output, isError };
  const exit = call.isError === false ? null : EXIT_LINE.exec(output);
  if (exit) return { ...request, output: output.slice(exit[0].length), exitCode: Number(exit[1]), isError: true };
  return { ...request, output, exitCode: isError || isUnfinished(call, output) ? undefined : 0, isError };
}

const SUMMARY_FRAME =
  /^This session is being continued[^\n]*\n+|\n+(?:If you need specific details from before|(?:Please c|C)ontinue the conversation from where)[\s\S]*$/g;

/** What the agent wrote at a compaction, without the instructions that Claude Code puts around it. */
export const summaryIn = (entry: Fields): string => prose(fields(entry.message).content).replace(SUMMARY_FRAME, '');
