import type { HookKind } from '../../protocol/hooks.ts';
import type { HookAdapter, HookEvent } from '../hooks/adapter.ts';
import { callOf, hookOf, type Payload, payloadOf, reply, sessionEvents } from '../hooks/claude-style.ts';
import { lastRows } from '../hooks/last-rows.ts';
import { hasRun, requestOf, toolKinds } from '../transcripts/calls.ts';
import { fields, objects, prose } from '../transcripts/fields.ts';

// Copilot in VS Code runs both the CLI's hooks and Claude Code's, with payloads like the latter's and tools of its own.

const KINDS = toolKinds({
  shell: ['run_in_terminal'],
  read: ['read_file'],
  search: ['grep_search', 'file_search', 'semantic_search', 'list_dir'],
  edit: [
    'replace_string_in_file',
    'multi_replace_string_in_file',
    'insert_edit_into_file',
    'create_file',
    'apply_patch',
  ],
  delegate: ['runSubagent'],
});
const EXIT_LINE = /\s*^Command exited with code (\d{1,10})\s*(?![\s\S])/m;

function callEvent(payload: Payload, type: 'tool' | 'before-tool'): HookEvent {
  const given = callOf(payload);
  // Its ids have an ending that the transcript's lack.
  const request = requestOf({ ...given, id: given.id?.replace(/__vscode-\d+$/, '') }, KINDS);
  if (!hasRun(given)) return { type, call: request };
  const output = prose(given.result);
  if (request.kind !== 'shell') return { type, call: { ...request, output } };
  const { isBackground, mode } = fields(given.input);
  if (isBackground || mode === 'async') return { type, call: { ...request, output, unfinished: true } };
  const exit = EXIT_LINE.exec(output);
  const ending = exit && { exitCode: Number(exit[1]), isError: exit[1] !== '0' };
  return { type, call: { ...request, output: output.slice(0, exit?.index), ...ending } };
}

function lastReply({ transcript_path: path }: Payload): string {
  const rows = [...lastRows(prose(path), '.message"')];
  const last = rows.find(({ type }) => type === 'assistant.message' || type === 'user.message');
  const { content, toolRequests } = fields(last?.data);
  return last?.type === 'assistant.message' && objects(toolRequests).length === 0 ? prose(content) : '';
}

function eventsOf(payload: Payload, kind: HookKind): HookEvent[] {
  if (kind === 'stop') return [{ type: kind, assistantText: lastReply(payload) }];
  return kind === 'tool' || kind === 'before-tool' ? [callEvent(payload, kind)] : sessionEvents(payload, kind);
}

export const editorHooks: HookAdapter = {
  kinds: {
    SessionStart: 'session-start',
    SubagentStart: 'session-start',
    PreCompact: 'session-start',
    UserPromptSubmit: 'prompt',
    PreToolUse: 'before-tool',
    PostToolUse: 'tool',
    Stop: 'stop',
  },
  read(raw, kind, event) {
    const given = fields(raw);
    const isCompaction = event === 'PreCompact';
    const source = isCompaction ? 'compact' : given.source;
    const payload = payloadOf({ ...given, source, session_id: given.session_id ?? given.sessionId });
    // The editor promises no format for its transcript, so only the last reply is taken from it.
    return { ...hookOf(payload, eventsOf(payload, kind)), transcriptPath: undefined, deaf: isCompaction };
  },
  reply: (notice, kind, hookEventName) =>
    kind === 'stop'
      ? [{ hookSpecificOutput: { hookEventName, decision: 'block', reason: notice.note } }]
      : reply(notice, kind, hookEventName),
};
