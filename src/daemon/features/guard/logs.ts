import type { FixRecord, NoteRecord } from '../../../protocol/guard.ts';
import type { Appending } from '../../../store/log-file.ts';
import { RecordLog } from '../../../store/record-log.ts';
import { perWorkspace } from '../../../store/workspace.ts';

/** Years of ordinary use, and still quick to load and search. */
const RECORD_LIMIT = 10_000;
/** Going well below the limit makes the rewrite rare. */
const KEPT_RECORDS = 8000;

/** A log that drops its oldest records when it is full, but never a user's thumbs down. */
class BoundedLog<T extends { id: string; tsMs: number; thumbsDown?: boolean }> extends RecordLog<T> {
  protected override append(records: T[], how: Appending): void {
    super.append(records, how);
    if (this.size <= RECORD_LIMIT) return;
    const newestFirst = this.all().sort((a, b) => b.tsMs - a.tsMs);
    const oldest = new Set(newestFirst.slice(KEPT_RECORDS));
    this.erase((record) => oldest.has(record) && !record.thumbsDown);
  }
}

/** Every note, with its evidence and what happened next. */
export const notesOf = perWorkspace<RecordLog<NoteRecord>>(
  (workspace) => new BoundedLog(workspace.path('metrics.jsonl')),
);

/** The fix memory. */
export const fixesOf = perWorkspace<RecordLog<FixRecord>>((workspace) => new BoundedLog(workspace.path('fixes.jsonl')));
