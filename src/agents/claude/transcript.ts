import { basename, join } from 'node:path';
import { humanText } from '../../text/human-text.ts';
import type { Conversation } from '../transcripts/conversation.ts';
import { type Fields, fields, identifier, isFields, objects, prose, text, time } from '../transcripts/fields.ts';
import { configHome } from '../transcripts/folders.ts';
import type { Format } from '../transcripts/format.ts';
import { entryKey } from '../transcripts/reading.ts';
import { claudeToolCall, endedTasks, isPlanTool, summaryIn } from './tools.ts';
import { readCostState, readProgress, readUsage } from './transcript-usage.ts';

const CONVERSATION = new Set<unknown>(['user', 'assistant', 'system', 'attachment']);
/** The types of the entries that hold nothing to remember. */
const BOOKKEEPING = [
  'summary',
  'progress',
  'queue-operation',
  'last-prompt',
  '[a-z-]+-(?:snapshot|title|state)',
  '(?:permission-)?mode',
  'agent-[a-z]+',
  'api-request[a-z-]*',
  'call-started',
  'tools-used',
  'atis-latch',
  'pr-link',
  'bridge-session',
  'file-history-delta',
  'tag',
];
const BOOKKEEPING_TYPE = new RegExp(`^(?:${BOOKKEEPING.join('|')})$`);
const MACHINE_ORIGIN = /^(?:task-notification|channel|peer|coordinator|agent|teammate|auto-continuation|observer)/;
/** Marks a file whose entries name their parents. Some converters leave every parent null. */
const LINKED = ' linked';
const FRESH_PLAN = 'Implement the following plan:';
const INTERRUPTED = '[Request interrupted by user';

const isHuman = ({ origin }: Fields): boolean => !MACHINE_ORIGIN.test(prose(fields(origin).kind));

/** A prompt may come in several blocks, of which the editor and the client wrote some. */
function typedText(content: unknown): string {
  const blocks = Array.isArray(content) ? objects(content).map((block) => text(block.text) ?? '') : [prose(content)];
  return blocks.map(humanText).filter(Boolean).join('\n');
}

/** A rewind leaves the abandoned entries in the file, and the next prompt names an earlier entry as its parent. */
function turnBefore({ marks }: Conversation, { parentUuid }: Fields, typed = ''): number | undefined {
  // An entry with no parent also follows a compaction, or a plan that the user approved for a fresh context.
  if (parentUuid === null) return typed && !typed.startsWith(FRESH_PLAN) && marks.has(LINKED) ? 0 : undefined;
  return marks.get(prose(parentUuid));
}

function readLinked(conversation: Conversation, entry: Fields, path: string): boolean {
  const { marks, turnNumber } = conversation;
  const before = turnBefore(conversation, entry);
  const isKnown = readEntry(conversation, entry, path);
  const uuid = identifier(entry.uuid);
  if (before !== undefined) marks.set(LINKED, 0);
  if (uuid && !marks.has(uuid))
    marks.set(uuid, conversation.turnNumber > turnNumber ? conversation.turnNumber : (before ?? turnNumber));
  return isKnown;
}

function readResult(conversation: Conversation, block: Fields): void {
  const call = conversation.calls.finish(block.tool_use_id, {
    result: block.content,
    isError: block.is_error === true,
  });
  for (const { kind, text } of call?.evidence ?? []) if (kind === 'refusal') conversation.interject(text);
}

function readUser(conversation: Conversation, entry: Fields, path: string): void {
  const { content } = fields(entry.message);
  const results = objects(content).filter((block) => block.type === 'tool_result');
  for (const result of results) readResult(conversation, result);
  if (results.length > 0) return;
  if (prose(content).startsWith(INTERRUPTED)) return void conversation.unfinished();
  if (entry.isCompactSummary) conversation.summarised(summaryIn(entry));
  for (const call of endedTasks(prose(content))) conversation.tool(call);
  const byMachine = entry.isMeta || entry.isCompactSummary || !isHuman(entry);
  const typed = byMachine ? '' : typedText(content);
  const entryId = identifier(entry.uuid);
  // An unlost capsule of this turn carries the same ending in its pointer.
  const anchor = `#turn=${entryId ?? 'unknown'}`;
  if (typed) conversation.reading.meet(anchor, conversation.sessionId);
  const sourcePointer = `claude+jsonl://${path}${anchor}`;
  // A fork overwrites `promptId` in the entries that it copies, and leaves `turnPromptId` as it was.
  const turnId = identifier(entry.turnPromptId ?? entry.promptId);
  if (typed) conversation.rewindTo(turnBefore(conversation, entry, typed));
  conversation.prompt({ text: typed, turnId, entryId, sourcePointer });
  conversation.approved(prose(entry.planContent));
}

function readAssistant(conversation: Conversation, entry: Fields): void {
  const message = fields(entry.message);
  if (message.model === '<synthetic>' || entry.isApiErrorMessage) return;
  readUsage(conversation, entry);
  conversation.say(prose(message.content), message.stop_reason !== 'tool_use');
  for (const block of objects(message.content).filter(({ type }) => type === 'tool_use')) {
    if (isPlanTool(block.name)) conversation.say(prose(fields(block.input).plan), false);
    conversation.calls.start(block.id, block.name, block.input);
  }
}

function readEntry(conversation: Conversation, entry: Fields, path: string): boolean {
  if (entry.type === 'cost-state') readCostState(conversation, entry);
  if (entry.type === 'progress') readProgress(conversation, entry, path);
  if (!CONVERSATION.has(entry.type)) return BOOKKEEPING_TYPE.test(prose(entry.type));
  const tsMs = time(entry.timestamp);
  const uuid = identifier(entry.uuid);
  conversation.enter(identifier(fields(entry.forkedFrom).sessionId ?? entry.sessionId), entry.cwd);
  conversation.at(tsMs);
  if (uuid && tsMs && !conversation.isNew(entryKey(uuid, tsMs, fields(entry.message).content))) return true;
  conversation.agentId = entry.isSidechain ? (identifier(entry.agentId) ?? subagentOf(path)) : undefined;
  conversation.branch = entry.gitBranch === 'HEAD' ? undefined : identifier(entry.gitBranch);
  const attachment = fields(entry.attachment);
  if (entry.type === 'user') readUser(conversation, entry, path);
  else if (entry.type === 'assistant') readAssistant(conversation, entry);
  else if (entry.subtype === 'compact_boundary') conversation.compacted();
  else if (attachment.type === 'queued_command') {
    for (const call of endedTasks(prose(attachment.prompt))) conversation.tool(call);
    if (!attachment.isMeta && isHuman(attachment)) conversation.interject(typedText(attachment.prompt));
  }
  return entry.type === 'system' || entry.type === 'attachment' || isFields(entry.message);
}

/** Old clients gave sub-agents no id and wrote their entries into the session's own file. */
function subagentOf(path: string): string {
  return /^agent-(.+)\.jsonl$/.exec(basename(path))?.[1] ?? 'sidechain';
}

export const claudeFormat: Format = {
  agentKind: 'claude',
  toolCall: claudeToolCall,
  recognises: (entry) =>
    CONVERSATION.has(entry.type)
      ? 'sessionId' in entry || ('uuid' in entry && isFields(entry.message))
      : BOOKKEEPING_TYPE.test(prose(entry.type)) &&
        ['leafUuid', 'messageId', 'sessionId'].some((name) => name in entry),
  reader: (conversation, path) => (entry) => readLinked(conversation, entry, path),
  history: (home, env) =>
    (env.CLAUDE_CONFIG_DIR
      ? [env.CLAUDE_CONFIG_DIR]
      : [join(home, '.claude'), join(configHome(home, env), 'claude')]
    ).map((folder) => join(folder, 'projects')),
};
