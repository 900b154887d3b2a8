import type { SessionRef } from '../../protocol/journal.ts';
import { RecordLog } from '../../store/record-log.ts';
import { perWorkspace } from '../../store/workspace.ts';

/** The sessions that were at work while distilling was on, until they have gone quiet and been read. */
export const awaitedSessions = perWorkspace(
  (workspace) => new RecordLog<SessionRef & { id: string }>(workspace.path('cache', 'distill-awaited.jsonl')),
);
