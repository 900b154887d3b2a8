import { z } from 'zod';
import { method, scopeSchema } from '../../protocol/method.ts';
import type { Cause } from '../../protocol/verdict.ts';
import type { CostReport, SessionCost } from '../cost/api.ts';
import {
  analysisSchema,
  type Chapter,
  type Decision,
  type FrictionFile,
  type Insights,
  type Outcome,
  type RecurringError,
  resultSchema,
  type SessionPlace,
} from '../outcomes/api.ts';
import type { MiningAttempt, Workflow } from '../workflows/api.ts';

export interface SessionSummary extends SessionCost {
  firstTsMs: number;
  turns: number;
  /** How many notes had each cause, counting those that the guard would have given on imported history. */
  notes: Partial<Record<Cause, number>>;
  outcome: Outcome | null;
}

export interface SessionStory extends SessionSummary {
  decision: Decision | null;
  chapters: Chapter[];
  errors: RecurringError[];
  frictionFiles: FrictionFile[];
}

/** One session: a unique prefix of its id is enough, and without one the latest is meant. */
const oneSession = scopeSchema.extend({
  agentSessionId: z.string().min(1).optional(),
  agentKind: z.string().min(1).optional(),
});
/** Only sessions that were active at or after this time. */
const since = { sinceTsMs: z.number().optional() };
const limit = (usual: number) => z.number().int().min(1).max(1000).default(usual);
/** A unique prefix of the id is enough. */
const oneWorkflow = scopeSchema.extend({ id: z.string().min(1) });

export const reportMethods = {
  /** Latest first. */
  sessions: method(scopeSchema.extend({ offset: z.number().int().min(0).default(0), limit: limit(50) })).returns<{
    total: number;
    sessions: SessionSummary[];
  }>(),
  sessionStory: method(oneSession).returns<SessionStory>(),
  recordOutcome: method(oneSession.extend({ result: resultSchema, ...analysisSchema.shape })).returns<
    SessionPlace & Outcome & { request: string }
  >(),
  insights: method(oneSession.omit({ agentSessionId: true }).extend(since)).returns<Insights>(),

  /** Covers the whole scope unless a session is named. */
  cost: method(oneSession.extend({ ...since, limit: limit(10) })).returns<CostReport>(),
  resetBreaker: method(oneSession).returns<SessionPlace & { wasTripped: boolean }>(),
};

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
  miningAttempts: method(scopeSchema.extend({ limit: limit(50) })).returns<MiningAttempt[]>(),
};

export const learningMethods = { ...reportMethods, ...workflowMethods };
