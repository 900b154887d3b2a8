export type WorkflowStatus = 'proposed' | 'accepted' | 'rejected';

export interface WorkflowParameter {
  /** Stands in the steps as `<name>`. */
  name: string;
  examples: string[];
}

/** A procedure that recurred, offered as a skill. */
export interface Workflow {
  /** Depends on the steps alone. */
  id: string;
  title: string;
  status: WorkflowStatus;
  /** In how many sessions it ended well. */
  sessions: number;
  /** Commands, and edits written as `edit PATH`. */
  steps: string[];
  parameters: WorkflowParameter[];
  description: string;
  /** The text of its SKILL.md. */
  skill: string;
  namedBy: 'local' | 'llm';
  /** The files that accepting it wrote. */
  files: string[];
  workspaceId: string;
  workspaceName: string;
}

/** What became of one mined sequence. `declined` is the LLM's verdict and `rejected` the quality gate's. */
export interface MiningAttempt {
  tsMs: number;
  workflowId: string;
  result: 'queued' | 'skipped' | 'declined' | 'rejected';
  reason: string;
  sessions: number;
}
