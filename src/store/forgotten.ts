import type { SessionRef } from '../protocol/journal.ts';
import { RecordLog } from './record-log.ts';
import { perWorkspace, type Workspace } from './workspace.ts';

/** A stretch of a session that the user had erased. It holds no text, and keeps an import from undoing that. */
export interface ForgottenSpan extends SessionRef {
  id: string;
  fromTsMs: number;
  toTsMs: number;
  /** Absent when the whole session went. */
  turnKey?: string;
  eventIds: string[];
}

export const forgottenSpans = perWorkspace(
  (workspace) => new RecordLog<ForgottenSpan>(workspace.path('forgotten.jsonl')),
);

export function spansOf(workspace: Workspace, { agentKind, agentSessionId }: SessionRef): ForgottenSpan[] {
  return forgottenSpans(workspace)
    .all()
    .filter((span) => span.agentSessionId === agentSessionId && span.agentKind === agentKind);
}
