import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { hash } from '../../base/hash.ts';
import { tagged } from '../../text/tagged.ts';
import type { Conversation } from '../transcripts/conversation.ts';
import { type Fields, fields, identifier, isFields, objects, prose, time } from '../transcripts/fields.ts';
import { children } from '../transcripts/folders.ts';
import type { EntryReader, Format } from '../transcripts/format.ts';
import { projectRoot } from './project-root.ts';
import { cursorToolCall } from './tools.ts';

// A transcript has the words and the calls, but no ids, no results, no tokens, and times only to the minute of a prompt.

const SUB_AGENT = /([^/\\]+)[/\\]subagents[/\\][^/\\]+$/;
const TIME = /^\w+, (.+) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)$/;
/** Cursor's own request, after a background task has ended. */
const BY_CURSOR = /<user_query>Briefly inform the user/;
/** Stands where the model's reasoning was. */
const HIDDEN = /\s*\[REDACTED\]$/;

/** From such as `Monday, Jul 27, 2026, 5:00 PM (UTC-4)`. */
function promptTime(prompt: string): number | undefined {
  const [, local, sign = '+', hours = '0', minutes = '00'] = TIME.exec(tagged(prompt, 'timestamp') ?? '') ?? [];
  return local ? time(`${local} GMT${sign}${hours.padStart(2, '0')}${minutes}`) : undefined;
}

/** The user's words are in `<user_query>`, between blocks of Cursor's own. They may hold that tag themselves. */
function typedText(prompt: string): string {
  const start = prompt.indexOf('<user_query>');
  if (start < 0) return /^<\w+>/.test(prompt) ? '' : prompt;
  const end = prompt.lastIndexOf('</user_query>');
  return BY_CURSOR.test(prompt) ? '' : prompt.slice(start + '<user_query>'.length, end > start ? end : undefined);
}

function reader(conversation: Conversation, path: string): EntryReader {
  const id = basename(path).replace(/\..*/, '');
  const parent = SUB_AGENT.exec(path)?.[1];
  const file = statSync(path, { throwIfNoEntry: false });
  let row = 0;
  let lastStamp: number | undefined;
  conversation.enter(parent ?? identifier(id), projectRoot(path));
  conversation.agentId = parent && id;

  return (entry: Fields) => {
    const { content } = fields(entry.message);
    const said = prose(content);
    const stamped = entry.role === 'user' ? promptTime(said) : undefined;
    // A millisecond between rows keeps their order.
    const next = row++ > 0 ? conversation.tsMs + 1 : Math.floor(file?.birthtimeMs || (file?.mtimeMs ?? 0));
    conversation.at(stamped === undefined || stamped === lastStamp ? next : stamped);
    lastStamp = stamped ?? lastStamp;
    const entryId = hash(id, row);
    if (entry.role === 'user') {
      conversation.prompt({ text: typedText(said), entryId, sourcePointer: `cursor+jsonl://${path}#line=${row}` });
    } else if (entry.role === 'assistant') {
      conversation.say(said.replace(HIDDEN, ''));
      for (const [index, { type, name, input }] of objects(content).entries()) {
        if (type !== 'tool_use') continue;
        conversation.unfinished();
        const call = cursorToolCall({ name: identifier(name) ?? 'unknown', id: `${entryId}:${index}`, input });
        conversation.tool(call.kind === 'shell' ? { ...call, unfinished: true } : call);
      }
    } else if (entry.type !== 'turn_ended') return false;
    else if (entry.status === 'success') conversation.stop();
    else conversation.unfinished();
    return true;
  };
}

export const cursorFormat: Format = {
  agentKind: 'cursor',
  toolCall: cursorToolCall,
  recognises: ({ role, message, type }) =>
    (role === 'user' || role === 'assistant') && !type && isFields(message) && Array.isArray(message.content),
  reader,
  history: (home) => children(join(home, '.cursor', 'projects')).map((project) => join(project, 'agent-transcripts')),
};
