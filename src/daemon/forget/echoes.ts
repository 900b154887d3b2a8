import type { JournalEvent } from '../../protocol/journal.ts';

/** Three words in a row are seldom shared by chance, and when they are, only a note's wording is lost. */
const RUN = 3;
const ERASED = '[forgotten]';

function* runsOf(text: string): Generator<string> {
  const words = text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}_]+/gu) ?? [];
  for (let at = 0; at + RUN <= words.length; at++) yield words.slice(at, at + RUN).join(' ');
}

/** Tells whether a text quotes any of `texts`. */
export function echoesOf(texts: string[]): (text: string) => boolean {
  const runs = new Set(texts.flatMap((text) => [...runsOf(text)]));
  return (text) => [...runsOf(text)].some((run) => runs.has(run));
}

/** The words of the user, the agent and its tools in an event. */
export function textsOf(event: JournalEvent): string[] {
  if (event.type === 'prompt') return [event.text];
  if (event.type === 'stop') return [event.assistantText];
  if (event.type === 'turn') return [event.userText, event.assistantText];
  if (event.type !== 'tool') return [];
  const { command, oldText, newText, output, check } = event.call;
  return [command, oldText, newText, output, ...(check?.failures ?? []).map(({ message }) => message)].map(
    (text) => text ?? '',
  );
}

/** The event without what Waymark itself quoted from forgotten text; the same object if there was nothing. */
export function withoutEchoes(
  event: JournalEvent,
  capsuleIds: Set<string>,
  echoes: (text: string) => boolean,
): JournalEvent {
  if (event.type === 'note') {
    const { note } = event;
    const quotes = note.capsuleIds.some((id) => capsuleIds.has(id)) || [note.text, ...note.evidence].some(echoes);
    return quotes && note.text !== ERASED ? { ...event, note: { ...note, text: ERASED, evidence: [] } } : event;
  }
  if (event.type !== 'turn' || ![...event.failureSignals, ...(event.evaluation?.evidence ?? [])].some(echoes))
    return event;
  return { ...event, failureSignals: [], evaluation: event.evaluation && { ...event.evaluation, evidence: [] } };
}
