import type { HookAdapter } from '../hooks/adapter.ts';
import { callOf, hookOf, payloadOf, reply, sessionEvents } from '../hooks/claude-style.ts';
import { fields } from '../transcripts/fields.ts';
import { geminiToolCall } from './tools.ts';

export const geminiHooks: HookAdapter = {
  kinds: {
    SessionStart: 'session-start',
    BeforeAgent: 'prompt',
    BeforeTool: 'before-tool',
    AfterTool: 'tool',
    AfterAgent: 'stop',
    SessionEnd: 'session-end',
  },
  read(raw, kind) {
    const payload = payloadOf(raw);
    if (kind !== 'tool' && kind !== 'before-tool') return hookOf(payload, sessionEvents(payload, kind));
    const hook = hookOf(payload, [{ type: kind, call: geminiToolCall(callOf(payload)) }]);
    // Gemini passes context on neither before a tool nor after one that errored.
    return { ...hook, deaf: kind === 'before-tool' || Boolean(fields(payload.tool_response).error) };
  },
  reply: (notice, kind, event) =>
    notice.deny || kind === 'stop' ? [{ decision: 'deny', reason: notice.note }] : reply(notice, kind, event),
};
