import { unescape as unescapeUrl } from 'node:querystring';
import type { ClientCall } from '../transcripts/calls.ts';
import { type Fields, fields, identifier, integer, parseJson, prose, text } from '../transcripts/fields.ts';

// Most of Codex's models call tools from inside a script, which is itself a call named `exec`.

const STRING = String.raw`("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\x60(?:[^\x60\\$]|\\[\s\S]|\$(?!\{))*\x60)`;
const COMMAND = new RegExp(
  String.raw`tools\.(?:exec|shell)_command\(\s*\{\s*"?(?:cmd|command)"?\s*:\s*${STRING}\s*[,}]`,
);
const PATCH = new RegExp(String.raw`(?=["'\x60]\*\*\* Begin Patch)${STRING}`);
const FAILED_PATCH = /^Script error:\n(apply_patch [\s\S]*)/m;
const SCRIPT_HEADER = /^Script (completed|failed|running)[^\n]*\n(?:Wall time.*\n)?Output:\n*/;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };
/** Longer scripts hold whole files, and are not searched. */
const SCRIPT_LIMIT = 100_000;

const unquoted = (literal = ''): string =>
  literal.slice(1, -1).replace(/\\([\s\S])/g, (_, sign: string) => ESCAPES[sign] ?? sign);

/** The call in a script that no event records: a patch that did not apply, or its one command, if that is spelled out. */
export function scriptCall(source: string, shown: string, recordsCommands: boolean): ClientCall | undefined {
  const script = source.slice(0, SCRIPT_LIMIT);
  const [header = '', state] = SCRIPT_HEADER.exec(shown) ?? [];
  const error = state === 'failed' ? FAILED_PATCH.exec(shown)?.[1] : undefined;
  if (error) return { name: 'apply_patch', input: unquoted(PATCH.exec(script)?.[1]), result: error, isError: true };
  const command = script.match(/tools\.(?:exec|shell)_command/g)?.length === 1 ? COMMAND.exec(script)?.[1] : undefined;
  if (!command || (recordsCommands && state === 'failed')) return undefined;
  const result = shown.slice(header.length);
  const input = { command: unquoted(command) };
  if (recordsCommands || state === 'running') return { name: 'Bash', input, result: { output: result, running: true } };
  return { name: 'Bash', input, result: result.startsWith('{"') ? (parseJson(result) ?? result) : result };
}

/** As the patch that a hook would report. */
function patchOf(changes: Fields): string {
  const files = Object.entries(changes).map(([path, given]) => {
    const { type, unified_diff: diff, content, move_path: moved } = fields(given);
    const lines = text(diff) ?? prose(content).replace(/^(?=.)/gm, type === 'delete' ? '-' : '+');
    return `*** Update File: ${path}\n${moved ? `*** Move to: ${prose(moved)}\n` : ''}${lines}`;
  });
  return files.join('\n');
}

/** The call that an event records as ended, in today's form or the older one. */
export function itemCall(item: Fields): ClientCall | undefined {
  const id = identifier(item.call_id ?? item.id);
  const isError = (item.status ?? 'completed') !== 'completed';
  switch (item.type) {
    case 'CommandExecution':
    case 'exec_command_end': {
      const workdir = text(item.cwd)?.replace(/^file:\/\/(?:\/(?=\w:))?(.*)/, (_, path: string) => unescapeUrl(path));
      const result = { output: item.aggregated_output ?? '', exit_code: integer(item.exit_code) };
      return { name: 'Bash', id, input: { command: item.command, workdir }, result, isError };
    }
    case 'FileChange':
    case 'patch_apply_end':
      return {
        name: 'apply_patch',
        id,
        input: patchOf(fields(item.changes)),
        result: prose(item.stderr || item.stdout),
        isError,
      };
    case 'McpToolCall':
    case 'mcp_tool_call_end': {
      const { server, tool, arguments: input } = fields(item.invocation ?? item);
      const { Ok: result = item.result, Err: error = fields(item.error).message } = fields(item.result);
      const failed = isError || error !== undefined || fields(result).isError === true;
      return {
        name: `mcp__${prose(server)}__${prose(tool)}`,
        id,
        input,
        result: error ?? result ?? '',
        isError: failed,
      };
    }
    default:
      return undefined;
  }
}
