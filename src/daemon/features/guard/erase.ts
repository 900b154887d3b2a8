import type { FixRecord, NoteRecord } from '../../../protocol/guard.ts';
import type { SessionRef } from '../../../protocol/journal.ts';
import type { Workspace } from '../../../store/workspace.ts';
import type { Erasure } from '../../feature.ts';
import { fixesOf, notesOf } from './logs.ts';

/** Removes the fixes and notes made during what is forgotten, and those that quote it. */
export function eraseGuardRecords(workspace: Workspace, { capsules, spans, everything, echoes }: Erasure): void {
  const forgotten = new Set(capsules.map(({ id }) => id));
  const during = ({ agentKind, agentSessionId }: SessionRef, fromTsMs: number, toTsMs: number): boolean =>
    spans
      .filter((span) => span.agentKind === agentKind && span.agentSessionId === agentSessionId)
      .some((span) => fromTsMs <= span.toTsMs && toTsMs >= span.fromTsMs);

  const tellsOfIt = (fix: FixRecord): boolean =>
    during(fix, fix.sinceTsMs, fix.tsMs) ||
    [fix.fix, ...fix.failed].some((attempt) => attempt && echoes?.(attempt.summary));
  const quotesIt = (note: NoteRecord): boolean =>
    during(note, note.tsMs, note.tsMs) ||
    note.capsuleIds.some((id) => forgotten.has(id)) ||
    [note.text, ...note.evidence].some((text) => echoes?.(text));

  fixesOf(workspace).erase((fix) => everything || tellsOfIt(fix));
  notesOf(workspace).erase((note) => everything || quotesIt(note));
}
