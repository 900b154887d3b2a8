import type { StartReason } from '../../protocol/events.ts';
import type { HookKind } from '../../protocol/hooks.ts';
import type { ClientCall } from '../transcripts/calls.ts';
import { type Fields, identifier, text } from '../transcripts/fields.ts';
import type { Hook, HookEvent, Notice } from './adapter.ts';
import { checkPayload, type PayloadWith } from './payload.ts';

// Codex and Gemini took the shape of their hooks from Claude Code.

export type Payload = PayloadWith<'session_id'>;

export const payloadOf = (raw: unknown): Payload => checkPayload(raw, 'session_id');

export function hookOf(payload: Payload, events: HookEvent[]): Hook {
  return {
    directory: payload.cwd,
    agentSessionId: payload.session_id,
    agentId: identifier(payload.agent_id),
    transcriptPath: text(payload.transcript_path),
    events,
  };
}

export function startReason(source: unknown): StartReason {
  if (source === 'compact') return source;
  return source === 'resume' || source === 'fork' ? 'resume' : 'new';
}

export function callOf(call: Fields): ClientCall {
  return {
    name: text(call.tool_name) ?? 'unknown',
    id: identifier(call.tool_use_id),
    input: call.tool_input,
    result: call.tool_response,
  };
}

/** The events of a hook that is not about a tool. */
export function sessionEvents(
  payload: Payload,
  kind: Exclude<HookKind, 'tool' | 'before-tool'>,
  findSummary?: () => string,
): HookEvent[] {
  switch (kind) {
    case 'session-start':
      return [
        {
          type: kind,
          reason: startReason(payload.source),
          summary: (payload.source === 'compact' && findSummary?.()) || undefined,
        },
      ];
    case 'prompt':
      return [
        { type: kind, text: text(payload.prompt) ?? '', turnKey: identifier(payload.prompt_id ?? payload.turn_id) },
      ];
    case 'stop':
      return [{ type: kind, assistantText: text(payload.last_assistant_message ?? payload.prompt_response) ?? '' }];
    case 'session-end':
      return [{ type: kind }];
  }
}

/** Codex rejects a whole answer over one field it does not know, so there is nothing spare in these. */
export function reply({ note, deny, line }: Notice, kind: HookKind, hookEventName: string): object[] {
  if (kind === 'stop') return [{ decision: 'block', reason: note }];
  const content = deny ? { permissionDecision: 'deny', permissionDecisionReason: note } : { additionalContext: note };
  return [{ hookSpecificOutput: { hookEventName, ...content }, systemMessage: line }];
}
