import { defineLog } from '../../store/define-log.ts';
import type { MiningAttempt, Workflow, WorkflowStatus } from './api.ts';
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

export const workflowsLog = defineLog<WorkflowRecord>({
  name: 'workflows',
  noun: 'workflow',
  sources: ({ draft }) => ({ sessions: draft?.sources }),
  // The user's verdict holds no text.
  remnant: (record) => (record.status === 'proposed' ? undefined : { ...record, draft: undefined }),
});

export const attemptsLog = defineLog<AttemptRecord>({
  name: 'mining',
  noun: 'mining record',
  sources: ({ sources }) => ({ sessions: sources }),
});
