import type { HookKind } from '../../protocol/hooks.ts';
import type { HookAdapter, HookEvent } from '../hooks/adapter.ts';
import { callOf, hookOf, type Payload, payloadOf, reply, sessionEvents } from '../hooks/claude-style.ts';
import { lastRows, newRow } from '../hooks/last-rows.ts';
import type { ClientCall } from '../transcripts/calls.ts';
import { type Fields, fields, objects, prose, text } from '../transcripts/fields.ts';
import { claudeToolCall, endedTasks, summaryIn } from './tools.ts';

/** PostToolBatch has no error flag, so a call that never ran is known by how Claude Code words its refusal. */
const REFUSAL = new RegExp(
  `^(?:${[
    'Permission (?:to use|for this)',
    'Claude requested permissions',
    "The user doesn't want to",
    '\\[Request interrupted',
    '\\[waymark\\]',
    'PreToolUse:',
    'Command timed out',
    'This (?:Bash )?command (?:requires approval|contains multiple operations)',
    '\\S+ in .{1,300} was blocked\\. For security',
  ].join('|')})`,
);
const FAILED_READ =
  /^(?:File does not exist|File content \(|Path does not exist|Directory does not exist|E[A-Z]{3,}: )/;
const FAILED_MCP = /^(?:MCP error -?\d+|Error\b[^\n]{0,80}:)/;

/** A server words its errors as it likes, so the transcript's flag is believed when that is already written. */
function hasMcpFailed({ tool_use_id: id, tool_response: response }: Fields, transcript: string | undefined): boolean {
  for (const row of typeof id === 'string' && transcript ? lastRows(transcript, id) : []) {
    const result = objects(fields(row.message).content).find((block) => block.tool_use_id === id);
    if (result) return result.is_error === true;
  }
  return fields(response).isError === true || FAILED_MCP.test(prose(response));
}

function finished(call: Fields, transcript: string | undefined): ClientCall {
  const error = text(call.error);
  if (error !== undefined) return { ...callOf(call), result: error, isError: true };
  const shown = text(call.tool_response) ?? '';
  const failed = REFUSAL.test(shown) || (call.tool_name !== 'Bash' && FAILED_READ.test(shown));
  const isMcp = text(call.tool_name)?.startsWith('mcp__');
  return { ...callOf(call), isError: failed || (isMcp && hasMcpFailed(call, transcript)) || undefined };
}

function eventsOf(payload: Payload, kind: HookKind): HookEvent[] {
  if (kind === 'before-tool') return [{ type: kind, call: claudeToolCall(callOf(payload)) }];
  const summary = (): string =>
    summaryIn(newRow(payload.transcript_path, 'isCompactSummary', (row) => row.isCompactSummary === true));
  const ended = endedTasks(prose(payload.prompt)).map((call): HookEvent => ({ type: 'tool', call }));
  if (kind !== 'tool') return [...sessionEvents(payload, kind, summary), ...ended];
  const calls = 'tool_calls' in payload ? objects(payload.tool_calls) : [payload];
  return calls.map((call) => ({ type: kind, call: claudeToolCall(finished(call, text(payload.transcript_path))) }));
}

/** Copilot CLI also runs a project's Claude hooks. Only it stamps them with a time, and its own hooks record it. */
function isFromCopilot({ timestamp, transcript_path }: Payload): boolean {
  return timestamp !== undefined && (text(transcript_path)?.endsWith('events.jsonl') ?? true);
}

export const claudeHooks: HookAdapter = {
  kinds: {
    SessionStart: 'session-start',
    SubagentStart: 'session-start',
    UserPromptSubmit: 'prompt',
    PreToolUse: 'before-tool',
    PostToolBatch: 'tool',
    PostToolUse: 'tool',
    PostToolUseFailure: 'tool',
    Stop: 'stop',
    SessionEnd: 'session-end',
  },
  read(raw, kind) {
    const payload = payloadOf(raw);
    if (isFromCopilot(payload)) return undefined;
    const hook = hookOf(payload, eventsOf(payload, kind));
    return { ...hook, subAgentFolder: hook.transcriptPath?.replace(/(?:\.jsonl)?$/, '/subagents') };
  },
  reply,
};
