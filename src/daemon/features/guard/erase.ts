import type { SessionRef } from '../../../protocol/journal.ts';
import type { Workspace } from '../../../store/workspace.ts';
import type { Erasure } from '../../feature.ts';
import { fixesOf, notesOf } from './logs.ts';

/** Removes the fixes made during what is forgotten, and the notes that may quote it. */
export function eraseGuardRecords(workspace: Workspace, { capsules, spans }: Erasure, all: Workspace[]): void {
  const overlaps = ({ agentKind, agentSessionId }: SessionRef, from: number, to: number): boolean =>
    spans.some(
      (span) =>
        span.agentKind === agentKind &&
        span.agentSessionId === agentSessionId &&
        from <= span.toTsMs &&
        to >= span.fromTsMs,
    );
  fixesOf(workspace).erase((fix) => overlaps(fix, fix.sinceTsMs, fix.tsMs));

  const forgotten = new Set(capsules.map(({ id }) => id));
  const quotes = ({ capsuleIds }: { capsuleIds: string[] }): boolean => capsuleIds.some((id) => forgotten.has(id));
  notesOf(workspace).erase((note) => quotes(note) || overlaps(note, note.tsMs, note.tsMs));
  for (const other of all.map(notesOf)) if (other.all().some(quotes)) other.erase(quotes);
}
