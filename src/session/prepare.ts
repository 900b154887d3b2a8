import { clip } from '../base/text.ts';
import type { AgentEvent, AgentEventOf } from '../protocol/events.ts';
import type { EventBody } from '../protocol/journal.ts';
import type { RecordedCall, ToolCall } from '../protocol/tool-call.ts';
import { humanText } from '../text/human-text.ts';
import { NOTE_MARK } from '../text/note-text.ts';
import { redact, redactDeep } from '../text/redact.ts';
import { digestCall, type Place, projectPath } from '../tools/digest-call.ts';

/** Nearly every real prompt and reply fits; what is longer is mostly pasted logs. */
const USER_TEXT_LIMIT = 8000;
const ASSISTANT_TEXT_LIMIT = 16_000;
const GROUNDING_NOTE_LIMIT = 2000;
/** How much of a call is read for checks and edits. Clients cut their own far shorter; this bounds the time taken. */
const READ_COMMAND_LIMIT = 32_000;
const READ_OUTPUT_LIMIT = 256_000;

type Envelope = Pick<AgentEvent, 'tsMs' | 'agentId'>;

/** A turn as it was reported, before it is joined with what the session has seen of it. */
export type ReportedTurn = Envelope &
  Omit<
    AgentEventOf<'turn'>,
    'directory' | 'agentKind' | 'agentSessionId' | 'toolCalls' | 'workedIn' | 'remote' | 'endTsMs'
  > & {
    toolCalls?: RecordedCall[];
    provisional?: true;
  };

export type PlainEvent = Envelope & Exclude<EventBody, { type: 'turn' | 'note' | 'identified' }>;
export type PreparedEvent = PlainEvent | ReportedTurn;

/** Redaction comes before clipping, which could cut a secret into pieces that no longer look like one. */
function userWords(text: string): string {
  return clip(redact(humanText(text)), USER_TEXT_LIMIT);
}

function assistantWords(text: string): string {
  const lines = redact(text)
    .split('\n')
    .filter((line) => !line.trimStart().startsWith(NOTE_MARK));
  return clip(lines.join('\n').trim(), ASSISTANT_TEXT_LIMIT);
}

function prepareCall(raw: ToolCall | RecordedCall, place: Place): RecordedCall {
  // From the spool, where the shim has done all but this.
  if ('outputHash' in raw) {
    const path = raw.path && projectPath(raw.path, place);
    return { ...raw, path, editedPaths: raw.editedPaths.map((edited) => projectPath(edited, place)) };
  }
  // What was read is most of a session's bytes. Only its length and a hash are kept, so it need not be scanned.
  const isDropped = (raw.kind === 'read' || raw.kind === 'search') && !raw.isError && !raw.exitCode;
  const call = redactDeep(isDropped ? { ...raw, output: undefined } : raw);
  const output = isDropped ? raw.output : call.output;
  const command = call.command && clip(call.command, READ_COMMAND_LIMIT);
  const recorded = digestCall(
    { ...call, id: raw.id, command, output: output && clip(output, READ_OUTPUT_LIMIT) },
    place,
  );
  // The same object, which carries its reading.
  return Object.assign(recorded, {
    outputChars: raw.output?.length ?? 0,
    ...(isDropped && { output: undefined, check: undefined }),
  });
}

function prepareTurn(event: AgentEventOf<'turn'>, place: Place): ReportedTurn {
  const { directory, agentKind, agentSessionId, workedIn, remote, endTsMs, ...turn } = event;
  const userText = userWords(turn.userText);
  const isMachineWritten = userText === '' && turn.userText.trim() !== '';
  return {
    ...turn,
    userText,
    assistantText: isMachineWritten ? '' : assistantWords(turn.assistantText),
    toolCalls: turn.toolCalls?.map((call) => prepareCall(call, place)),
    touchedPaths: turn.touchedPaths?.map((path) => projectPath(redact(path), place)),
    groundingNote: turn.groundingNote && clip(redact(turn.groundingNote), GROUNDING_NOTE_LIMIT),
    usage: redactDeep(turn.usage),
    sourcePointer: turn.sourcePointer && redact(turn.sourcePointer),
  };
}

/** Makes an event fit to store: redacted, clipped, and rid of text that no person or agent wrote. */
export function prepare(event: AgentEvent, root: string): PreparedEvent {
  const [first = event.directory, current = first] = event.workedIn ?? [];
  // A session that was imported into another folder still has the paths of the one that it began in.
  const shell = { directory: current, root: first === event.directory ? root : first };
  const place = { directory: event.directory, root, shell };
  const envelope = { tsMs: event.tsMs, agentId: event.agentId };
  switch (event.type) {
    case 'session-start':
      return {
        type: event.type,
        ...envelope,
        reason: event.reason,
        summary: event.summary && assistantWords(event.summary),
      };
    case 'prompt':
      return { type: event.type, ...envelope, turnKey: event.turnKey, text: userWords(event.text) };
    case 'before-tool':
    case 'tool':
      return { type: event.type, ...envelope, call: prepareCall(event.call, place) };
    case 'request':
      return { type: event.type, ...envelope, id: event.id, usage: redactDeep(event.usage) };
    case 'stop':
      return { type: event.type, ...envelope, assistantText: assistantWords(event.assistantText) };
    case 'turn':
      return prepareTurn(event, place);
    case 'session-end':
      return { type: event.type, ...envelope };
  }
}
