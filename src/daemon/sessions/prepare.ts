import { isAbsolute, relative, resolve, sep } from 'node:path';
import { digestCall } from '../../analysis/digest-call.ts';
import { redact, redactDeep } from '../../analysis/redact.ts';
import { humanText } from '../../base/human-text.ts';
import { NOTE_MARK } from '../../base/note-text.ts';
import { isWithin } from '../../base/paths.ts';
import { clip } from '../../base/text.ts';
import type { AgentEvent, AgentEventOf } from '../../protocol/events.ts';
import type { EventBody } from '../../protocol/journal.ts';
import type { RecordedCall, ToolCall } from '../../protocol/tool-call.ts';

/** Nearly every real prompt and reply fits; what is longer is mostly pasted logs. */
const USER_TEXT_LIMIT = 8000;
const ASSISTANT_TEXT_LIMIT = 16_000;
const GROUNDING_NOTE_LIMIT = 2000;
export const MAX_TOUCHED_PATHS = 64;
const PATH_LIMIT = 512;

type Envelope = Pick<AgentEvent, 'tsMs' | 'agentId'>;

/** A turn as it was reported, before it is joined with what the session has seen of it. */
export type ReportedTurn = Envelope &
  Omit<AgentEventOf<'turn'>, 'directory' | 'agentKind' | 'agentSessionId' | 'toolCalls'> & {
    toolCalls?: RecordedCall[];
    provisional?: true;
  };

export type PlainEvent = Envelope & Exclude<EventBody, { type: 'turn' | 'note' | 'identified' }>;
export type PreparedEvent = PlainEvent | ReportedTurn;

interface Folders {
  directory: string;
  root: string;
}

/** Redaction comes before clipping, which could cut a secret into pieces that no longer look like one. */
function userWords(text: string): string {
  return clip(redact(humanText(text)), USER_TEXT_LIMIT);
}

function assistantWords(text: string): string {
  const lines = text.split('\n').filter((line) => !line.trimStart().startsWith(NOTE_MARK));
  return clip(redact(lines.join('\n').trim()), ASSISTANT_TEXT_LIMIT);
}

function projectPath(path: string, { directory, root }: Folders): string {
  const absolute = resolve(directory, path);
  if (isWithin(absolute, root)) return relative(root, absolute).replaceAll(sep, '/');
  return isAbsolute(path) && isWithin(path, directory) ? relative(directory, path).replaceAll(sep, '/') : path;
}

function prepareTurn(
  event: AgentEventOf<'turn'>,
  folders: Folders,
  call: (call: ToolCall) => RecordedCall,
): ReportedTurn {
  const { directory: _, agentKind: __, agentSessionId: ___, ...turn } = event;
  const userText = userWords(turn.userText);
  const isMachineWritten = userText === '' && turn.userText.trim() !== '';
  return {
    ...turn,
    userText,
    assistantText: isMachineWritten ? '' : assistantWords(turn.assistantText),
    toolCalls: turn.toolCalls?.map(call),
    touchedPaths: turn.touchedPaths
      ?.slice(0, MAX_TOUCHED_PATHS)
      .map((path) => clip(redact(projectPath(path, folders)), PATH_LIMIT)),
    groundingNote: turn.groundingNote && clip(redact(turn.groundingNote), GROUNDING_NOTE_LIMIT),
    sourcePointer: turn.sourcePointer && redact(turn.sourcePointer),
  };
}

/** Makes an event fit to store: redacted, clipped, and rid of text that no person or agent wrote. */
export function prepare(event: AgentEvent, root: string): PreparedEvent {
  const folders = { directory: event.directory, root };
  const envelope = { tsMs: event.tsMs, agentId: event.agentId };
  const call = (raw: ToolCall): RecordedCall => digestCall({ ...redactDeep(raw), id: raw.id }, folders);
  switch (event.type) {
    case 'session-start':
      return { type: event.type, ...envelope, reason: event.reason };
    case 'prompt':
      return { type: event.type, ...envelope, turnKey: event.turnKey, text: userWords(event.text) };
    case 'before-tool':
    case 'tool':
      return { type: event.type, ...envelope, call: call(event.call) };
    case 'request':
      return { type: event.type, ...envelope, id: event.id, usage: event.usage };
    case 'stop':
      return { type: event.type, ...envelope, assistantText: assistantWords(event.assistantText) };
    case 'turn':
      return prepareTurn(event, folders, call);
    case 'session-end':
      return { type: event.type, ...envelope };
  }
}
