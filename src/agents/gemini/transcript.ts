import { basename, dirname, join } from 'node:path';
import { hash } from '../../base/hash.ts';
import type { Conversation } from '../transcripts/conversation.ts';
import { amount, type Fields, fields, identifier, isFields, objects, prose, time } from '../transcripts/fields.ts';
import { children } from '../transcripts/folders.ts';
import type { Format } from '../transcripts/format.ts';
import { excluding } from '../transcripts/tokens.ts';
import { projectRoot } from './project-root.ts';
import { geminiToolCall } from './tools.ts';

const ENDED = new Set<unknown>(['success', 'error', 'cancelled']);
const NOTICES = new Set<unknown>(['info', 'warning', 'error']);

const isHeader = (entry: Fields): boolean => 'sessionId' in entry && 'projectHash' in entry;

/** A sub-agent's file lies in a folder named after its parent's session. */
function readHeader(conversation: Conversation, header: Fields, path: string): void {
  const id = identifier(header.sessionId);
  const folder = basename(dirname(path));
  conversation.agentId = header.kind === 'subagent' ? id : undefined;
  conversation.enter(conversation.agentId && folder !== 'chats' ? folder : id, projectRoot(path, header.projectHash));
  conversation.at(time(header.startTime));
}

/** A message is written again whenever it changes, so each piece of it is taken the first time it is complete. */
function readReply(conversation: Conversation, message: Fields, isNew: (piece: string) => boolean): void {
  const { tokens } = message;
  if (isFields(tokens) && isNew(`tokens ${amount(tokens.total)}`)) {
    conversation.request(identifier(message.id) ?? conversation.makeId(), {
      providerId: 'google',
      modelId: identifier(message.model),
      tokensInput: excluding(tokens.input, tokens.cached),
      tokensOutput: amount(tokens.output),
      tokensReasoning: amount(tokens.thoughts),
      tokensCacheRead: amount(tokens.cached),
    });
  }
  const said = prose(message.content);
  if (said && isNew('text')) conversation.say(said);
  for (const [index, call] of objects(message.toolCalls).entries()) {
    if (isNew(`call ${index}`)) conversation.calls.start(call.id, call.name, call.args);
    if (!ENDED.has(call.status) || !isNew(`result ${index}`)) continue;
    conversation.at(time(call.timestamp));
    conversation.calls.finish(call.id, { result: call.result, isError: call.status !== 'success' });
  }
}

function readMessage(conversation: Conversation, message: Fields, path: string): boolean {
  const entryId = identifier(message.id);
  if (entryId && !conversation.marks.has(entryId)) conversation.marks.set(entryId, conversation.turnNumber);
  const tsMs = time(message.timestamp);
  const isNew = (piece: string): boolean => !(entryId || tsMs) || conversation.isNew(`${entryId} ${tsMs} ${piece}`);
  conversation.at(tsMs);
  if (message.type === 'gemini') readReply(conversation, message, isNew);
  else if (message.type !== 'user') return NOTICES.has(message.type);
  else if (!objects(message.content).some((part) => part.functionResponse) && isNew(hash(prose(message.content)))) {
    const sourcePointer = `gemini+chat://${path}#turn=${entryId ?? 'unknown'}`;
    conversation.prompt({ text: prose(message.displayContent ?? message.content), entryId, sourcePointer });
  }
  return true;
}

/** Older clients write one document that holds the messages; newer ones a header line, then a line for each change. */
function readEntry(conversation: Conversation, entry: Fields, path: string): boolean {
  if (isHeader(entry)) readHeader(conversation, entry, path);
  else if ('$rewindTo' in entry) conversation.rewindTo(conversation.marks.get(prose(entry.$rewindTo)));
  else if (!('$set' in entry)) return readMessage(conversation, entry, path);
  for (const message of objects(entry.messages ?? fields(entry.$set).messages)) {
    if (!readMessage(conversation, message, path)) conversation.reading.unknown('gemini', message.type);
  }
  return true;
}

export const geminiFormat: Format = {
  agentKind: 'gemini',
  toolCall: geminiToolCall,
  recognises: isHeader,
  reader: (conversation, path) => (entry) => readEntry(conversation, entry, path),
  history: (home, env) =>
    children(join(env.GEMINI_CLI_HOME || home, '.gemini', 'tmp')).map((project) => join(project, 'chats')),
};
