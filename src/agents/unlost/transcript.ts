import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { readText } from '../../base/files.ts';
import { hash } from '../../base/hash.ts';
import { humanText } from '../../text/human-text.ts';
import { requestOf } from '../transcripts/calls.ts';
import type { Conversation } from '../transcripts/conversation.ts';
import {
  amount,
  type Fields,
  fields,
  identifier,
  isFields,
  parseJson,
  prose,
  strings,
  time,
} from '../transcripts/fields.ts';
import { children, configHome, dataHome } from '../transcripts/folders.ts';
import type { Format } from '../transcripts/format.ts';
import { separateCounts } from '../transcripts/tokens.ts';

const POINTER_LIMIT = 4096;

/** Capsules do not name their project, but unlost's settings do, by the name of the folder that holds them. */
function projectRoot(path: string): unknown {
  const settings = join(configHome(homedir(), process.env), 'unlost', 'config.json');
  if (!existsSync(settings)) return undefined;
  return fields(fields(fields(parseJson(readText(settings))).workspaces)[basename(dirname(path))]).root;
}

/** unlost kept no replies, so one is written from what it extracted. */
function replyOf(capsule: Fields): string {
  const lines = (name: string): string =>
    strings(capsule[name])
      .map((item) => `\n- ${item}`)
      .join('');
  const symbols = new Set([...strings(capsule.symbols), ...strings(capsule.user_symbols)]);
  const sections = {
    'Decision: ': prose(capsule.decision),
    'Rationale: ': prose(capsule.rationale),
    'Symbols: ': [...symbols].map((symbol) => `\`${symbol}\``).join(', '),
    'Next steps:': lines('next_steps'),
  };
  return Object.entries(sections)
    .flatMap(([label, body]) => (body ? label + body : []))
    .join('\n\n');
}

function readUsage(conversation: Conversation, id: string, usage: Fields): void {
  conversation.request(id, {
    providerId: identifier(usage.provider_id),
    modelId: identifier(usage.model_id),
    cost: amount(usage.cost),
    ...separateCounts(fields(usage.tokens)),
  });
}

function readCapsule(conversation: Conversation, entry: Fields, path: string): void {
  const capsule = fields(entry.capsule);
  const pointer = prose(entry.source_pointer).slice(0, POINTER_LIMIT);
  const anchor = /#turn=[\w-]+$/.exec(pointer)?.[0];
  if (anchor && conversation.reading.has(anchor)) return;
  // Only Claude Code's turns are named by a pointer; any other agent's is known by its session and time.
  const readFromMs = anchor ? undefined : conversation.reading.beginnings.get(conversation.sessionId);
  if (readFromMs !== undefined && conversation.tsMs >= readFromMs) return;
  const intent = prose(capsule.intent) || prose(capsule.decision) || prose(capsule.rationale);
  const entryId = hash(conversation.tsMs, amount(entry.exchange_seq), intent, prose(capsule.decision));
  if (!humanText(intent)) return;
  conversation.prompt({ text: intent, entryId, sourcePointer: pointer || `unlost+jsonl://${path}` });
  if (isFields(entry.usage)) readUsage(conversation, entryId, entry.usage);
  conversation.say(replyOf(capsule));
}

export const unlostFormat: Format = {
  agentKind: 'unlost',
  toolCall: (call) => requestOf(call, new Map()),
  recognises: (entry) => isFields(entry.capsule) && 'ts_ms' in entry,
  reader(conversation, path) {
    const root = projectRoot(path);
    // Capsules of no session share one, named after the file's first so that a copy of the file gives the same.
    let sessionless: string | undefined;
    return (entry) => {
      if (!isFields(entry.capsule)) return false;
      sessionless ??= `unlost-${time(entry.ts_ms)}`;
      conversation.enter(identifier(entry.agent_session_id) ?? sessionless, root);
      conversation.at(time(entry.ts_ms));
      readCapsule(conversation, entry, path);
      return true;
    };
  },
  history: (home, env) =>
    children(join(dataHome(home, env), 'unlost', 'workspaces')).map((workspace) => join(workspace, 'capsules.jsonl')),
};
