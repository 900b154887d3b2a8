import type { RecordLog } from '../../store/record-log.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { StoredFact } from '../facts/api.ts';
import type { FixRecord } from '../guard/api.ts';

/** The local side of a sync. */
export interface Memory {
  workspace: Workspace;
  rules: RecordLog<StoredFact>;
  fixes: RecordLog<FixRecord>;
  /** Erases capsules as `waymark forget` does, and the notes that quote any of `unquotableIds`. */
  forget(ids: string[], unquotableIds: string[]): Promise<unknown>;
}
