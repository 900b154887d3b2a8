import type { HookKind } from '../../protocol/hooks.ts';
import type { HookAdapter, HookEvent } from '../hooks/adapter.ts';
import { lastRows } from '../hooks/last-rows.ts';
import { checkPayload } from '../hooks/payload.ts';
import { type Fields, fields, objects, prose, strings, text } from '../transcripts/fields.ts';
import { cursorToolCall } from './tools.ts';

/** On Windows a root is written as in a URL: `/c:/shop`. */
const DRIVE_SLASH = /^\/(?=[a-z]:)/i;

/** For a stop that no `afterAgentResponse` came before, as when only Claude Code's hooks are installed. */
function lastReply(transcript: unknown): string {
  const [row] = lastRows(prose(transcript), '"role"');
  const { content } = fields(row?.message);
  return row?.role === 'assistant' && objects(content).every(({ type }) => type === 'text') ? prose(content) : '';
}

/** Prompts and calls are given no ids, since the transcript has none and an import must know them again. */
function eventsOf(payload: Fields, kind: HookKind, event: string): HookEvent[] {
  switch (kind) {
    case 'session-start':
      return [{ type: kind, reason: event === 'preCompact' ? 'compact' : 'new' }];
    case 'prompt':
      return [{ type: kind, text: prose(payload.prompt) }];
    case 'before-tool':
    case 'tool': {
      const { tool_name: name, tool_input: input, tool_output: output, error_message: error } = payload;
      const outcome = { result: output ?? error, isError: event === 'postToolUseFailure' || undefined };
      return [{ type: kind, call: cursorToolCall({ name: text(name) ?? 'unknown', input, ...outcome }) }];
    }
    case 'stop':
      if (event === 'afterAgentResponse') return [{ type: kind, assistantText: prose(payload.text) }];
      return payload.status === 'completed' ? [{ type: kind, assistantText: lastReply(payload.transcript_path) }] : [];
    case 'session-end':
      return [{ type: kind }];
  }
}

export const cursorHooks: HookAdapter = {
  kinds: {
    sessionStart: 'session-start',
    preCompact: 'session-start',
    beforeSubmitPrompt: 'prompt',
    preToolUse: 'before-tool',
    postToolUse: 'tool',
    postToolUseFailure: 'tool',
    afterAgentResponse: 'stop',
    stop: 'stop',
    sessionEnd: 'session-end',
  },
  read(raw, kind, event) {
    const given = fields(raw);
    const folder = strings(given.workspace_roots)[0] ?? text(given.cwd);
    // A window with no folder open belongs to no project.
    if (!folder && Array.isArray(given.workspace_roots)) return undefined;
    const cwd = folder?.replace(DRIVE_SLASH, '');
    const payload = checkPayload(
      { ...given, cwd, conversation_id: given.conversation_id || given.session_id },
      'conversation_id',
    );
    return {
      directory: payload.cwd,
      agentSessionId: payload.conversation_id,
      events: eventsOf(payload, kind, event),
      precedesStop: event === 'afterAgentResponse',
      deaf: /^(?:preCompact|preToolUse|afterAgentResponse)$/.test(event),
    };
  },
  reply({ note, deny }, kind) {
    if (kind === 'stop') return [{ followup_message: note }];
    return [deny ? { permission: 'deny', agent_message: note, user_message: note } : { additional_context: note }];
  },
};
