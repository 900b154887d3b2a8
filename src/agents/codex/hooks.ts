import type { HookKind } from '../../protocol/hooks.ts';
import type { ToolCall } from '../../protocol/tool-call.ts';
import type { HookAdapter, HookEvent } from '../hooks/adapter.ts';
import { callOf, hookOf, type Payload, payloadOf, reply, sessionEvents } from '../hooks/claude-style.ts';
import { lastRows, newRow } from '../hooks/last-rows.ts';
import { fields, integer, text } from '../transcripts/fields.ts';
import { codexToolCall, summaryIn } from './tools.ts';

/** The hook leaves out a command's exit code and a slow one's earlier output, which the rollout has by then. */
function withExitCode(call: ToolCall, rollout: string | undefined): ToolCall {
  if (call.kind !== 'shell' || call.exitCode !== undefined || !call.id || !rollout) return call;
  for (const row of lastRows(rollout, call.id)) {
    const item = fields(fields(row.payload).item);
    const exitCode = item.id === call.id ? integer(item.exit_code) : undefined;
    if (exitCode !== undefined)
      return { ...call, output: text(item.aggregated_output) ?? call.output, exitCode, isError: exitCode !== 0 };
  }
  return call;
}

function eventsOf(payload: Payload, kind: HookKind): HookEvent[] {
  const summary = (): string =>
    summaryIn(newRow(payload.transcript_path, '"compacted"', (row) => row.type === 'compacted'));
  if (kind !== 'tool' && kind !== 'before-tool') return sessionEvents(payload, kind, summary);
  const call = codexToolCall(callOf(payload));
  return [{ type: kind, call: kind === 'tool' ? withExitCode(call, text(payload.transcript_path)) : call }];
}

export const codexHooks: HookAdapter = {
  kinds: {
    SessionStart: 'session-start',
    SubagentStart: 'session-start',
    UserPromptSubmit: 'prompt',
    PreToolUse: 'before-tool',
    PostToolUse: 'tool',
    Stop: 'stop',
    SessionEnd: 'session-end',
  },
  read(raw, kind) {
    const payload = payloadOf(raw);
    // An ephemeral session is one that the user wants no record of, and has no rollout.
    return payload.transcript_path === null ? undefined : hookOf(payload, eventsOf(payload, kind));
  },
  reply,
};
