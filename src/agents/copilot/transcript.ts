import { join } from 'node:path';
import type { Conversation } from '../transcripts/conversation.ts';
import { type Fields, fields, identifier, isFields, objects, prose, text, time } from '../transcripts/fields.ts';
import { children } from '../transcripts/folders.ts';
import type { EntryReader, Format } from '../transcripts/format.ts';
import { entryKey } from '../transcripts/reading.ts';
import { copilotToolCall } from './tools.ts';
import { CopilotUsage } from './transcript-usage.ts';

const KNOWN = /^(?:abort$|(?:session|user|assistant|tool|hook|model|system|subagent|permission|skill)\.)/;
/** The only place where old clients name the project. */
const TRUSTED_FOLDER = /^Folder (.+) has been added to trusted folders/;

function reader(conversation: Conversation, path: string): EntryReader {
  const usage = new CopilotUsage(conversation);
  let model: string | undefined;
  let stopFeedback: unknown;

  function readUser(data: Fields, entryId: string | undefined): void {
    const byMachine =
      (data.source ?? 'user') !== 'user' || data.isAutopilotContinuation || data.content === stopFeedback;
    const sourcePointer = `copilot+events://${path}#turn=${entryId ?? 'unknown'}`;
    conversation.prompt({ text: byMachine ? '' : prose(data.content), entryId, sourcePointer });
  }

  function read(type: string, data: Fields, entryId: string | undefined): void {
    const requestId = (): string => entryId ?? conversation.makeId();
    switch (type) {
      case 'session.start':
      case 'session.resume':
      case 'session.context_changed': {
        const context = fields(data.context ?? data);
        conversation.enter(identifier(data.sessionId), context.cwd);
        conversation.branch = identifier(context.branch) ?? conversation.branch;
        model = identifier(data.selectedModel) ?? model;
        break;
      }
      case 'session.info':
        if (!conversation.isPlaced) conversation.enter(undefined, TRUSTED_FOLDER.exec(prose(data.message))?.[1]);
        break;
      case 'session.model_change':
        if (!conversation.agentId) model = identifier(data.newModel);
        break;
      case 'hook.end':
        if (fields(data.output).decision === 'block') stopFeedback = fields(data.output).reason;
        break;
      case 'user.message':
        readUser(data, entryId);
        break;
      case 'assistant.message':
        usage.message(requestId(), identifier(data.model) ?? model, data.outputTokens);
        conversation.say(prose(data.content));
        for (const call of objects(data.toolRequests))
          conversation.calls.start(call.toolCallId, call.name, call.arguments);
        break;
      case 'tool.execution_start':
        conversation.calls.start(data.toolCallId, data.toolName, data.arguments);
        break;
      case 'tool.execution_complete':
        conversation.calls.finish(data.toolCallId, {
          result: data.error ?? data.result,
          isError: data.success === false,
        });
        break;
      case 'session.task_complete':
        conversation.say(prose(data.summary));
        break;
      case 'session.usage_record':
        usage.record(requestId(), fields(data.usage));
        break;
      case 'session.shutdown':
        usage.shutdown(requestId(), fields(data.modelMetrics));
        break;
      case 'session.compaction_complete':
        if (data.success === false) break;
        conversation.compacted();
        conversation.summarised(prose(data.summaryContent));
        break;
    }
  }

  return (entry) => {
    const type = text(entry.type) ?? '';
    const data = fields(entry.data);
    const entryId = identifier(entry.id);
    const tsMs = time(entry.timestamp);
    conversation.at(tsMs);
    conversation.agentId = identifier(entry.agentId ?? data.parentToolCallId);
    const isCopy =
      type !== 'session.start' && entryId && tsMs && !conversation.isNew(entryKey(entryId, tsMs, data.content));
    if (!isCopy) read(type, data, entryId);
    return KNOWN.test(type);
  };
}

export const copilotFormat: Format = {
  agentKind: 'copilot',
  toolCall: copilotToolCall,
  recognises: (entry) =>
    isFields(entry.data) && /^(?:session\.(?:start|resume)|user\.message)$/.test(prose(entry.type)),
  reader,
  history: (home, env) =>
    children(join(env.COPILOT_HOME || join(home, '.copilot'), 'session-state')).map((session) =>
      session.endsWith('.jsonl') ? session : join(session, 'events.jsonl'),
    ),
};
