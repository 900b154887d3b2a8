import type { MiningAttempt, Workflow, WorkflowStatus } from '../../protocol/learning-workflows.ts';
import { RecordLog } from '../../store/record-log.ts';
import { perWorkspace, type Workspace } from '../../store/workspace.ts';
import type { Outline } from './outline.ts';
import type { Template } from './template.ts';
import type { Wording } from './wording.ts';

/** All of a workflow that is made from sessions' text. */
export interface Draft extends Template {
  wording: Wording;
  namedBy: Workflow['namedBy'];
  /** The journals of the sessions that it was made from. */
  sources: string[];
}

/** A line of workflows.jsonl. */
export interface WorkflowRecord {
  id: string;
  status: WorkflowStatus;
  sessions: number;
  outline: Outline;
  /** Absent after one of its sessions was forgotten, until the others give it again. */
  draft?: Draft;
  /** What accepting it wrote, with a hash of the text that shows whether the user has changed it since. */
  files: { path: string; hash: string }[];
}

/** A line of mining.jsonl. */
export interface AttemptRecord extends MiningAttempt {
  id: string;
  sources: string[];
}

export const workflowsOf = perWorkspace(
  (workspace) => new RecordLog<WorkflowRecord>(workspace.path('workflows.jsonl')),
);
export const attemptsOf = perWorkspace((workspace) => new RecordLog<AttemptRecord>(workspace.path('mining.jsonl')));

/** Removes what was drafted from these sessions. The user's verdicts stay, as they hold no text. */
export function eraseWorkflows(workspace: Workspace, sessionIds: Set<string>): void {
  const isFrom = (sources: string[] = []): boolean => sources.some((id) => sessionIds.has(id));
  const log = workflowsOf(workspace);
  const decided = log.all().filter(({ status, draft }) => status !== 'proposed' && isFrom(draft?.sources));
  log.put(...decided.map((record) => ({ ...record, draft: undefined })));
  log.erase(({ draft }) => isFrom(draft?.sources));
  attemptsOf(workspace).erase(({ sources }) => isFrom(sources));
}
