import type { HookKind } from '../../protocol/hooks.ts';
import type { Hook, HookAdapter } from '../hooks/adapter.ts';
import { startReason } from '../hooks/claude-style.ts';
import { checkPayload, type PayloadWith } from '../hooks/payload.ts';
import { identifier, text } from '../transcripts/fields.ts';
import { opencodeToolCall } from './tools.ts';
import { opencodeEvents } from './transcript.ts';

/** What Waymark's own plugin sends. */
type Payload = PayloadWith<'sessionID'>;

function contentOf(payload: Payload, kind: HookKind): Pick<Hook, 'events' | 'history'> {
  switch (kind) {
    case 'session-start':
      return { events: [{ type: kind, reason: startReason(payload.reason) }] };
    case 'prompt':
      return { events: [{ type: kind, text: text(payload.text) ?? '', turnKey: identifier(payload.messageID) }] };
    case 'before-tool':
    case 'tool': {
      const call = { name: text(payload.tool) ?? 'unknown', id: identifier(payload.callID), input: payload.args };
      return { events: [{ type: kind, call: opencodeToolCall({ ...call, result: payload.result }) }] };
    }
    case 'stop': {
      const { sessionID, agentID, cwd: directory } = payload;
      const ids = agentID ? { id: agentID, parentID: sessionID } : { id: sessionID };
      const history = opencodeEvents({ ...ids, directory }, payload.messages);
      // A turn that was interrupted or failed goes idle too, with no stop before its end.
      const last = history.at(-2);
      return { history, events: last?.type === kind ? [{ type: kind, assistantText: last.assistantText }] : [] };
    }
    case 'session-end':
      return { events: [{ type: kind }] };
  }
}

export const opencodeHooks: HookAdapter = {
  kinds: {
    'session.start': 'session-start',
    'session.compacted': 'session-start',
    'chat.message': 'prompt',
    'tool.execute.before': 'before-tool',
    'tool.execute.after': 'tool',
    'tool.error': 'tool',
    'session.idle': 'stop',
    'session.end': 'session-end',
  },
  read(raw, kind, event) {
    const payload = checkPayload(raw, 'sessionID');
    return {
      directory: payload.cwd,
      agentSessionId: payload.sessionID,
      agentId: identifier(payload.agentID),
      deaf: event === 'session.compacted' || kind === 'before-tool',
      ...contentOf(payload, kind),
    };
  },
  reply: (notice) => [notice],
};
