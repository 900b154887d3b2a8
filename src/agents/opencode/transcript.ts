import { basename, join, resolve } from 'node:path';
import type { AgentEvent } from '../../protocol/events.ts';
import { Conversation } from '../transcripts/conversation.ts';
import {
  amount,
  type Fields,
  fields,
  identifier,
  isFields,
  objects,
  prose,
  strings,
  time,
} from '../transcripts/fields.ts';
import { children, dataHome } from '../transcripts/folders.ts';
import type { Format } from '../transcripts/format.ts';
import { ImportState } from '../transcripts/reading.ts';
import { separateCounts } from '../transcripts/tokens.ts';
import { opencodeToolCall } from './tools.ts';
import { asVersion1 } from './version-2.ts';

const KNOWN_PART =
  /^(?:text|tool|patch|compaction|reasoning|step-start|step-finish|file|agent|subtask|snapshot|retry)$/;
const RUNNING = new Set<unknown>(['pending', 'streaming', 'running']);

const ofType = (parts: Fields[], type: string): Fields[] => parts.filter((part) => part.type === type);
const endOf = (part: Fields): number | undefined => time(fields(fields(part.state).time).end);

function readUser(conversation: Conversation, info: Fields, parts: Fields[]): void {
  if (ofType(parts, 'compaction').length > 0) conversation.compacted();
  const typed = prose(ofType(parts, 'text').filter((part) => !part.synthetic && !part.ignored));
  const entryId = identifier(info.id);
  conversation.prompt({
    // Where the parts are lost, the message's own summary is all that is left of the prompt.
    text: parts.length > 0 ? typed : prose(fields(info.summary).body),
    entryId,
    sourcePointer: `opencode+message://${conversation.sessionId}/${entryId ?? 'unknown'}`,
  });
}

function readAssistant(conversation: Conversation, info: Fields, parts: Fields[]): void {
  const { tokens } = info;
  if (isFields(tokens) && (tokens.input || tokens.output)) {
    conversation.request(identifier(info.id) ?? conversation.makeId(), {
      providerId: identifier(info.providerID),
      modelId: identifier(info.modelID),
      cost: amount(info.cost),
      ...separateCounts(tokens),
    });
  }
  if (info.summary === true) return void conversation.summarised(prose(ofType(parts, 'text')));
  const tools = ofType(parts, 'tool');
  for (const part of parts) {
    if (part.type === 'text' && !part.synthetic) conversation.say(prose(part.text));
    if (part.type === 'tool') conversation.calls.start(part.callID, part.tool, fields(part.state).input);
    if (part.type === 'patch') conversation.touch(strings(part.files));
  }
  for (const part of tools.sort((a, b) => (endOf(a) ?? 0) - (endOf(b) ?? 0))) {
    conversation.at(endOf(part));
    if (!RUNNING.has(fields(part.state).status)) conversation.calls.finish(part.callID, { result: part.state });
  }
  if (info.error || info.finish === 'tool-calls') conversation.unfinished();
}

/** A sub-agent has a session of its own, which names its parent. */
function readSession(conversation: Conversation, session: Fields): void {
  const parent = identifier(session.parentID);
  conversation.enter(parent ?? identifier(session.id), session.directory ?? fields(session.location).directory);
  conversation.agentId = parent && identifier(session.id);
  conversation.at(time(fields(session.time).created));
}

/** What the user has undone stays in the session until their next prompt. */
function* readMessages(conversation: Conversation, session: Fields, messages: Iterable<Fields>): Generator<void> {
  const firstUndone = identifier(fields(session.revert).messageID);
  let lastKept = Number.POSITIVE_INFINITY;
  readSession(conversation, session);
  for (const given of messages) {
    if (firstUndone && (fields(given.info).id ?? given.id) === firstUndone) lastKept = conversation.turnNumber;
    for (const message of 'type' in given ? asVersion1(given) : [given]) readMessage(conversation, message, session);
    yield;
  }
  conversation.rewindTo(lastKept);
}

function readMessage(conversation: Conversation, message: Fields, session: Fields): void {
  const info = fields(message.info);
  const { created, completed } = fields(info.time);
  // A fork gives the messages it copies new ids, but they keep their times, which are earlier than the fork's own.
  const isNew = conversation.isNew(`opencode ${prose(info.role)} ${time(created)} ${time(completed)}`);
  if (!isNew && (time(created) ?? 0) < (time(fields(session.time).created) ?? 0)) return;
  const parts = objects(message.parts);
  for (const { type } of parts) if (!KNOWN_PART.test(prose(type))) conversation.reading.unknown('opencode', type);
  conversation.at(time(created));
  if (info.role === 'user') readUser(conversation, info, parts);
  else if (info.role === 'assistant') readAssistant(conversation, info, parts);
  else conversation.reading.unknown('opencode', info.role);
}

/** The format of `opencode export`. */
export const opencodeFormat: Format = {
  agentKind: 'opencode',
  toolCall: opencodeToolCall,
  recognises: (entry) => 'id' in fields(entry.info) && Array.isArray(entry.messages),
  reader: (conversation) => (entry) => {
    Array.from(readMessages(conversation, fields(entry.info), objects(entry.messages)));
    return isFields(entry.info);
  },
  history(home, env) {
    const data = join(dataHome(home, env), 'opencode');
    const databases = children(data).filter((path) => /^opencode.*\.db$/.test(basename(path)));
    return [...(env.OPENCODE_DB ? [resolve(data, env.OPENCODE_DB)] : []), ...databases, join(data, 'storage')];
  },
};

/** One session's events, a few at a time, from its messages in order. */
export function* sessionBatches(
  session: Fields,
  messages: Iterable<Fields>,
  reading: ImportState,
): Generator<AgentEvent[]> {
  const conversation = new Conversation(opencodeFormat, 'unknown', reading);
  for (const _ of readMessages(conversation, session, messages)) yield conversation.outbox.takeSettled();
  yield conversation.end();
}

/** The events in what `client.session.messages()` gave for a session `{id, directory, parentID}`. */
export function opencodeEvents(session: unknown, messages: unknown): AgentEvent[] {
  return [...sessionBatches(fields(session), objects(messages), new ImportState())].flat();
}
