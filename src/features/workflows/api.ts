import { z } from 'zod';
import { method, scopeSchema } from '../../protocol/method.ts';
import { rowLimit } from '../history/selection.ts';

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
  /** The project's folder is not on this machine, so the skill can only go into the user's own folders. */
  isFolderGone: boolean;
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

/** A unique prefix of the id is enough. */
const oneWorkflow = scopeSchema.extend({ id: z.string().min(1) });

export const workflowMethods = {
  /**
   * Mines what is new first, which asks the LLM if there is one; `if-free` mines only when there is none.
   * Cancelling the request stops the mining.
   */
  workflows: method(scopeSchema.extend({ mine: z.union([z.boolean(), z.literal('if-free')]).default(true) })).returns<
    Workflow[]
  >(),
  workflow: method(oneWorkflow).returns<Workflow>(),
  /** Writes the skill into the project, or with `user` into the user's own folders. */
  acceptWorkflow: method(oneWorkflow.extend({ user: z.boolean().default(false) })).returns<Workflow>(),
  rejectWorkflow: method(oneWorkflow).returns<Workflow>(),
  /** Takes back an acceptance or a rejection. `kept` lists skill files left in place because the user changed them. */
  revertWorkflow: method(oneWorkflow).returns<Workflow & { kept: string[] }>(),
  /** Latest first. */
  miningAttempts: method(scopeSchema.extend({ limit: rowLimit(50) })).returns<MiningAttempt[]>(),
};
