import type { ToolCall } from '../protocol/tool-call.ts';
import type { SimpleCommand } from './shell.ts';

/** How a call ended by its client's account. `stopped`: refused, interrupted or still running, so with no result. */
export type Ending = 'ok' | 'failed' | 'stopped' | 'unknown';

/** Clients put their own remarks at the very start or end of an output. */
const EDGE = 300;
/** What a shell reports after Ctrl-C, and after a command is ended from outside, as at a client's time limit. */
const STOPPED_EXITS = [130, 137, 143];

const STOPPED =
  /user (?:doesn't want to|(?:has )?(?:rejected|denied|declined|refused|aborted|cancell?ed|interrupted))|(?:rejected|denied|declined|interrupted|cancell?ed|aborted) by (?:the )?user|permission (?:to use|for this).{0,200} denied|requested permissions? to|requires? approval|was blocked\. For security|Sibling tool call errored|Cancelled: parallel tool call|^(?:<tool_use_error>)?(?:Blocked: |InputValidationError)|Denied by \w+ hook|^PreToolUse:\w+ hook|cannot determine the safety|^Command timed out after|Tool (?:execution|call) (?:was )?(?:aborted|cancell?ed|interrupted)|^(?:Error: )?Permission (?:denied|refused)\.?$|^(?:Command|Process) (?:was )?(?:interrupted|cancell?ed)\b|running in (?:the )?background with ID|^(?:Interrupted|Aborted|Cancell?ed|KeyboardInterrupt|\^C)\.?$/im;
const STATED_EXIT = /^(?:Error: )?Exit code:? (\d+)|with exit code (\d+)>\s*$/;
/** A file tool's complaint, from a client that sets no error flag. */
const TOOL_ERROR = /^(?:<tool_use_error>|Error: |ENOENT\b|File (?:does not exist|not found)|No such file)/i;
/** The short form of a call has its verdict as the first word of its output. */
export const SHORT_FORM = /^(?:(succeeded)|failed)(?:: ?|\s*$)/;
/** Programs for which exit code 1 is an answer: no match, or a difference. */
const ANSWERS_WITH_EXIT = /^(?:[ef]?grep|rg|ag|ack|diff|cmp|test|\[\[?|which|pgrep|lsof)$/;

function foundNothing(commands: SimpleCommand[], output: string): boolean {
  const words = commands.at(-1)?.words ?? [];
  const program = (words[0] === 'git' || words[0] === 'xargs' ? words[1] : words[0]) ?? '';
  return ANSWERS_WITH_EXIT.test(program) && !/no such file|not found|: error/i.test(output);
}

export function readEnding(
  { output = '', exitCode, isError, unfinished }: ToolCall,
  commands: SimpleCommand[],
): Ending {
  if (unfinished) return 'stopped';
  const edges = output.length > 2 * EDGE ? `${output.slice(0, EDGE)}\n${output.slice(-EDGE)}` : output;
  const ran = commands.length > 0;
  const stated = ran ? STATED_EXIT.exec(edges) : null;
  const code = exitCode ?? (stated ? Number(stated[1] ?? stated[2]) : undefined);
  // A file or a test's name may hold any words, so a long output is a refusal only if the client calls it an error.
  const mayBeRemark = isError || (ran && (Boolean(code) || output.length < EDGE));
  if (STOPPED_EXITS.includes(code ?? 0) || (mayBeRemark && STOPPED.test(edges))) return 'stopped';
  if ((code === 1 || (isError && code === undefined)) && foundNothing(commands, edges)) return 'unknown';
  if (isError || code) return 'failed';
  if (!ran && output.length < EDGE && TOOL_ERROR.test(output)) return 'failed';
  const short = SHORT_FORM.exec(edges);
  if (short) return short[1] ? 'ok' : 'failed';
  return code === 0 ? 'ok' : 'unknown';
}
