import type { ToolCall } from '../../protocol/tool-call.ts';
import { type ClientCall, hasRun, requestOf, toolKinds } from '../transcripts/calls.ts';
import { answers, withEvidence } from '../transcripts/evidence.ts';
import { type Fields, fields, integer, parseJson, prose, strings, text } from '../transcripts/fields.ts';

/** The name that hooks give to every one of the shell tools below. */
const SHELL = 'Bash';
const SHELL_TOOLS = new Set([SHELL, 'exec_command', 'shell', 'shell_command', 'local_shell', 'container.exec']);
const KINDS = toolKinds({
  shell: [SHELL],
  read: ['read_file', 'view_image'],
  search: ['grep_files', 'list_dir'],
  edit: ['apply_patch'],
  delegate: ['spawn_agent', 'collaborationspawn_agent'],
});
/** The lines about timing and exit status that stand before a command's own output. */
const HEADER =
  /^(?:Command: [\s\S]*?\n(?=Chunk ID:))?(?:(?:Chunk ID:|Wall time:|Exit code:|Process |Original token count:|Total output lines:).*\n){1,6}Output:\n?/;
const EXIT_LINE = /^(?:Exit code:|Process exited with code) (-?\d{1,10})$/m;
const REFUSAL = /^(?:apply_patch verification failed|\w+ failed(?: for|:)|failed to parse|aborted|Command blocked)/;

/** Older clients give a command as `["bash", "-lc", script]`. */
function script(command: unknown): string {
  const words = strings(command);
  return (
    text(command) ??
    (words.length >= 3 && /^-(?:l?c|Command)$/.test(words.at(-2) ?? '') && /sh|shell/i.test(words[0] ?? '')
      ? words.slice(-1)
      : words
    ).join(' ')
  );
}

/** The number of the process, for a command that has not ended. */
export function runningProcess(result: unknown): string | undefined {
  return /^Process running with session ID (\d+)$/m.exec(HEADER.exec(prose(result))?.[0] ?? '')?.[1];
}

function outcome(result: unknown): Pick<ToolCall, 'output' | 'exitCode' | 'unfinished'> {
  const shown = prose(result);
  const wrapped = fields(shown.startsWith('{"output":') ? parseJson(shown) : result);
  if ('output' in wrapped || 'content' in wrapped) {
    const exitCode = integer(wrapped.exit_code ?? fields(wrapped.metadata).exit_code);
    const unfinished = (exitCode === undefined && Boolean(wrapped.running || wrapped.session_id)) || undefined;
    return { output: prose(wrapped.output ?? wrapped.content), exitCode, unfinished };
  }
  const header = HEADER.exec(shown)?.[0] ?? '';
  const exit = EXIT_LINE.exec(header);
  return {
    output: shown.slice(header.length),
    exitCode: exit ? Number(exit[1]) : undefined,
    unfinished: runningProcess(result) ? true : undefined,
  };
}

export const printedIn = (result: unknown): string => outcome(result).output ?? '';

/** The last result of a slow command, which holds only what it printed since it was last asked, with the rest. */
export function withEarlier(result: unknown, printed: string): unknown {
  const header = HEADER.exec(prose(result))?.[0];
  return header && printed ? `${header.trimEnd()}\n${printed}${printedIn(result)}` : result;
}

/** `input` is a hook's `tool_input` or a rollout's arguments; `result` is a `tool_response` or a call's `output`. */
export function codexToolCall(call: ClientCall): ToolCall {
  const input = typeof call.input === 'string' ? (parseJson(call.input) ?? call.input) : call.input;
  const { cmd, command, workdir } = fields(input);
  const request = SHELL_TOOLS.has(call.name)
    ? requestOf({ ...call, name: SHELL, input: { command: script(cmd ?? command), workdir } }, KINDS)
    : requestOf({ ...call, input }, KINDS);
  if (!hasRun(call)) return request;
  const { output = '', exitCode, unfinished } = outcome(call.result);
  if (call.name === 'request_user_input') {
    const given = fields(fields(parseJson(output) ?? call.result).answers);
    const chosen = ({ id }: Fields): string[] =>
      strings(fields(given[prose(id)]).answers).map((answer) => answer.replace(/^user_note: /, ''));
    return withEvidence({ ...request, output, isError: call.isError ?? false }, answers(input, chosen));
  }
  const isError = call.isError || (exitCode === undefined ? REFUSAL.test(output) : exitCode !== 0);
  // A shell hook carries no exit code, so its silence does not mean success.
  const isKnown = isError || exitCode !== undefined || request.kind !== 'shell';
  return { ...request, output, exitCode, unfinished, isError: isKnown ? isError : undefined };
}

/** Empty where OpenAI's server did the compaction, since its summary is encrypted. */
export const summaryIn = (row: Fields): string =>
  prose(fields(row.payload).message).replace(/^Another language model started[^\n]*\n/, '');
