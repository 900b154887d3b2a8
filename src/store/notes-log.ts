import type { SessionRef } from '../protocol/journal.ts';
import type { Note, NoteRecord } from '../protocol/verdict.ts';
import { defineLog, type Sources } from './define-log.ts';

/** Stands in for the words of a note whose source was forgotten. */
export const ERASED_NOTE = { text: '[forgotten]', evidence: [] };

export function sourcesOfNote({ agentKind, agentSessionId }: SessionRef, tsMs: number, note: Note): Sources {
  return {
    ids: [...note.capsuleIds, ...(note.recordIds ?? [])],
    stretch: { agentKind, agentSessionId, fromTsMs: note.sinceTsMs ?? tsMs, toTsMs: tsMs },
    // A note that quotes another session's turn in progress lists that session among its records.
    sessions: note.recordIds,
    untraced: note.recordIds ? undefined : [note.text, ...note.evidence],
  };
}

/** Every note, with its evidence and what happened next. */
export const notesLog = defineLog<NoteRecord>({
  name: 'metrics',
  noun: 'note to an agent',
  // Years of ordinary use, and still quick to load and search.
  limit: { records: 10_000, tsMs: ({ tsMs }) => tsMs, isKept: ({ thumbsDown }) => thumbsDown === true },
  sources: (note) => sourcesOfNote(note, note.tsMs, note),
  text: ({ text }) => text,
  remnant: (note) => (note.thumbsDown ? { ...note, ...ERASED_NOTE, nextDetail: undefined } : undefined),
});
