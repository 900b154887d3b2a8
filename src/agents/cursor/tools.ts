import type { ToolCall } from '../../protocol/tool-call.ts';
import { type ClientCall, hasRun, requestOf, toolKinds } from '../transcripts/calls.ts';
import { fields, integer, parseJson, prose, text } from '../transcripts/fields.ts';

const KINDS = toolKinds({
  shell: ['Shell'],
  read: ['Read'],
  search: ['Grep', 'Glob', 'SemanticSearch'],
  edit: ['Write', 'Delete', 'EditNotebook'],
  delegate: ['Task'],
});

/** A transcript's names for the tools that hooks call otherwise. Neither has ids, so a call is known by its name. */
const HOOK_NAMES = new Map([
  ['StrReplace', 'Write'],
  ['ApplyPatch', 'Write'],
  ['ReadFile', 'Read'],
  ['rg', 'Grep'],
]);
const FAILED_COMMAND = /^Command failed with exit code (\d{1,10})/;

/** `result` is a hook's `tool_output`, which is JSON in a string, or its `error_message`. */
export function cursorToolCall(call: ClientCall): ToolCall {
  const input = typeof call.input === 'string' ? (parseJson(call.input) ?? call.input) : call.input;
  const asked = requestOf({ ...call, name: HOOK_NAMES.get(call.name) ?? call.name, input }, KINDS);
  // Hooks leave out a read's range and a search's options.
  const request = asked.kind === 'read' || asked.kind === 'search' ? { ...asked, command: subjectOf(input) } : asked;
  if (!hasRun(call)) return request;
  const shown = prose(call.result);
  const result = fields(parseJson(shown) ?? call.result);
  const streams = [result.output ?? result.stdout, result.stderr].flatMap((stream) => text(stream) ?? []);
  const output = streams.length > 0 ? streams.join('\n').trimEnd() : shown;
  if (request.kind !== 'shell') return { ...request, output, isError: call.isError ?? result.isError === true };
  const exitCode = integer(result.exitCode ?? (call.isError ? Number(FAILED_COMMAND.exec(shown)?.[1]) : undefined));
  // Without an exit code, it has gone on in the background.
  if (exitCode === undefined && !call.isError) return { ...request, output, unfinished: true };
  return { ...request, output, exitCode, isError: exitCode !== 0 };
}

function subjectOf(input: unknown): string | undefined {
  const { pattern, glob_pattern: glob, query } = fields(input);
  return text(pattern ?? glob ?? query);
}
