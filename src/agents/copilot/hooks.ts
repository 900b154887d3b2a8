import { homedir } from 'node:os';
import { join } from 'node:path';
import type { HookKind } from '../../protocol/hooks.ts';
import type { HookAdapter, HookEvent } from '../hooks/adapter.ts';
import { startReason } from '../hooks/claude-style.ts';
import { lastRows } from '../hooks/last-rows.ts';
import { checkPayload, type PayloadWith } from '../hooks/payload.ts';
import { fields, identifier, objects, text, time } from '../transcripts/fields.ts';
import { copilotToolCall } from './tools.ts';

type Payload = PayloadWith<'sessionId'>;

/** The last reply before this stop, once a row from the stop or later shows that Copilot has written that far. */
function finalReply({ transcriptPath, timestamp }: Payload): string | undefined {
  const stopMs = time(timestamp);
  let isWritten = stopMs === undefined;
  for (const row of lastRows(text(transcriptPath) ?? '', '"timestamp"')) {
    const rowMs = time(row.timestamp) ?? 0;
    const isReply = row.type === 'assistant.message' && row.agentId === undefined && rowMs <= (stopMs ?? rowMs);
    const { content, toolRequests } = fields(row.data);
    if (isReply) return isWritten && objects(toolRequests).length === 0 ? text(content) : undefined;
    isWritten ||= rowMs >= (stopMs ?? 0);
  }
  return undefined;
}

function eventsOf(payload: Payload, kind: HookKind, event: string): HookEvent[] {
  switch (kind) {
    case 'session-start':
      return [{ type: kind, reason: event === 'preCompact' ? 'compact' : startReason(payload.source) }];
    case 'prompt':
      return [{ type: kind, text: text(payload.prompt) ?? '' }];
    case 'before-tool':
    case 'tool': {
      const name = text(payload.toolName) ?? 'unknown';
      const outcome = { result: payload.toolResult ?? payload.error, isError: 'error' in payload || undefined };
      return [{ type: kind, call: copilotToolCall({ name, input: payload.toolArgs, ...outcome }) }];
    }
    case 'stop':
      return [{ type: kind, assistantText: '' }];
    case 'session-end':
      return [{ type: kind }];
  }
}

/** Only some events name the transcript, and an interrupted turn has none of them. */
function usualTranscript(sessionId: string): string {
  return join(process.env.COPILOT_HOME || join(homedir(), '.copilot'), 'session-state', sessionId, 'events.jsonl');
}

export const copilotHooks: HookAdapter = {
  kinds: {
    sessionStart: 'session-start',
    subagentStart: 'session-start',
    preCompact: 'session-start',
    userPromptSubmitted: 'prompt',
    preToolUse: 'before-tool',
    postToolUse: 'tool',
    postToolUseFailure: 'tool',
    agentStop: 'stop',
    sessionEnd: 'session-end',
  },
  read(raw, kind, event) {
    const payload = checkPayload(raw, 'sessionId');
    const parent = identifier(payload.parentAgentId);
    const agentSessionId = parent ?? payload.sessionId;
    return {
      directory: payload.cwd,
      agentSessionId,
      agentId: parent && (identifier(payload.agentId) ?? payload.sessionId),
      transcriptPath: text(payload.transcriptPath) ?? usualTranscript(agentSessionId),
      events: eventsOf(payload, kind, event),
      findReply: kind === 'stop' ? () => finalReply(payload) : undefined,
      // No hook follows a compaction, so its brief goes with the next prompt or tool result.
      deaf: event === 'preCompact',
    };
  },
  reply({ note, deny, line }, kind) {
    if (kind === 'stop') return [{ decision: 'block', reason: note }];
    if (deny) return [{ permissionDecision: 'deny', permissionDecisionReason: note }];
    return [...(line ? [{ type: 'progress', message: line }] : []), { additionalContext: note }];
  },
};
