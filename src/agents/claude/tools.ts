import type { Evidence, ToolCall } from '../../protocol/tool-call.ts';
import { tagged, withoutTagged } from '../../text/tagged.ts';
import { type ClientCall, hasRun, requestOf, toolKinds } from '../transcripts/calls.ts';
import { answers, plan, quotedAnswers, refusal, withEvidence } from '../transcripts/evidence.ts';
import { type Fields, fields, integer, isFields, prose, strings, text } from '../transcripts/fields.ts';
import type { JobCall } from '../transcripts/jobs.ts';
import { savedOutput } from '../transcripts/saved-output.ts';

const KINDS = toolKinds({
  shell: ['Bash', 'PowerShell'],
  read: ['Read', 'NotebookRead'],
  search: ['Grep', 'Glob', 'LS'],
  edit: ['Edit', 'MultiEdit', 'Write', 'NotebookEdit'],
  delegate: ['Task', 'Agent'],
});
const REMINDER = /<(system-reminder)>/g;
const EXIT_LINE = /^(?:Error: )?Exit code (\d{1,10})(?:\n|$)/;
const BACKGROUNDED =
  /^Command (?:running in background|was manually backgrounded|did not complete within)(?:.*?ID: ([\w-]+))?/;
const SAVED = /^<persisted-output>\n.*? saved to: (.+)/;
const RESULT_FILE = /\/projects\/.+\/tool-results\/[^/]+$|\/claude(?:-\d+)?\/.+\/tasks\/[\w-]+\.output$/;
const RERUN_NAME = /\n?\[rerun: (\w+)\]$/;
const POLL_TOOLS = new Set(['TaskOutput', 'BashOutput']);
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

function shellResult(request: ToolCall, call: ClientCall, shown: string): JobCall {
  const [input, result] = [fields(call.input), fields(call.result)];
  const exit = call.isError === false ? null : EXIT_LINE.exec(shown);
  const isError = Boolean(exit || call.isError);
  const remark = BACKGROUNDED.exec(shown);
  const task = text(result.backgroundTaskId) ?? remark?.[1];
  if (!isError && (remark || task || input.run_in_background))
    return {
      ...request,
      output: shown,
      isError,
      unfinished: true,
      job: task ? { name: task, role: 'start' } : undefined,
    };
  const output = shown.slice(exit?.[0].length).replace(RERUN_NAME, '');
  const saved = text(result.persistedOutputPath) ?? SAVED.exec(output)?.[1];
  const again = text(input.rerun);
  const name = again ?? RERUN_NAME.exec(shown)?.[1];
  return {
    ...request,
    ...(saved ? savedOutput(saved, RESULT_FILE, output) : { output }),
    exitCode: exit ? Number(exit[1]) : isError || result.interrupted ? undefined : 0,
    isError,
    job: name ? { name: `rerun ${name}`, role: again ? 'rerun' : 'start' } : undefined,
  };
}

/** The agent asked after a background command. Only its end matters. */
function pollResult(call: ToolCall, input: Fields): JobCall {
  const shown = call.output ?? '';
  const name = text(input.task_id ?? input.bash_id);
  const exitCode = integer(Number.parseInt(tagged(shown, 'exit_code') ?? '', 10));
  if (!name || exitCode === undefined) return call;
  const output = ['output', 'stdout', 'stderr'].flatMap((tag) => tagged(shown, tag)?.trim() ?? []).join('\n');
  return { ...call, output, exitCode, isError: exitCode !== 0, job: { name, role: 'poll' } };
}

/** The background commands that a prompt from Claude Code itself reports as ended. */
export function endedTasks(prompt: string): JobCall[] {
  const notices = /^\s*(?:<system-reminder>[^<]*)?<task-notification>/.test(prompt)
    ? prompt.split('<task-notification>')
    : [];
  return notices.flatMap((notice): JobCall[] => {
    const name = tagged(notice, 'task-id');
    const exit = /^Background command .*exit code (\d{1,10})\)?$/s.exec(tagged(notice, 'summary') ?? '');
    if (!name || !exit) return [];
    const exitCode = Number(exit[1]);
    const output = savedOutput(tagged(notice, 'output-file'), RESULT_FILE, '');
    return [
      { name: 'Bash', kind: 'shell', ...output, exitCode, isError: exitCode !== 0, job: { name, role: 'notice' } },
    ];
  });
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
export function claudeToolCall(call: ClientCall): JobCall {
  const read = readCall(call);
  return withEvidence(read, evidenceIn(read, call));
}

function readCall(call: ClientCall): JobCall {
  const request = requestOf(call, KINDS);
  const again = text(fields(call.input).rerun);
  if (!hasRun(call)) return again ? { ...request, job: { name: `rerun ${again}`, role: 'rerun' } } : request;
  const output = withoutTagged(resultText(call.result), REMINDER).trimEnd();
  if (output.startsWith('<tool_use_error>')) {
    return { ...request, output: tagged(output, 'tool_use_error') ?? output, isError: true };
  }
  if (request.kind === 'shell') return shellResult(request, call, output);
  const read = { ...request, output, isError: call.isError ?? false };
  return POLL_TOOLS.has(call.name) ? pollResult(read, fields(call.input)) : read;
}

const SUMMARY_FRAME =
  /^This session is being continued[^\n]*\n+|\n+(?:If you need specific details from before|(?:Please c|C)ontinue the conversation from where)[\s\S]*$/g;

/** What the agent wrote at a compaction, without the instructions that Claude Code puts around it. */
export const summaryIn = (entry: Fields): string => prose(fields(entry.message).content).replace(SUMMARY_FRAME, '');
