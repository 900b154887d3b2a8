import { z } from 'zod';
import { method, scopeSchema } from '../../protocol/method.ts';

/** What the LLM has yet to read, and about what that would cost. */
export interface DistillPlan {
  /** Capsules that the local reader must read first. Until this is 0 the rest is not worked out. */
  owed: number;
  sessions: number;
  /** Sessions with nothing to learn, which are not sent. */
  skipped: number;
  requests: number;
  tokens: number;
  /** What the same turns cost the user's agent, cache reads included. */
  sessionTokens: number;
  /** What is left of today's budget. */
  tokensLeft: number;
  /** The client or model that would read them. */
  llm: string;
}

export interface DistillReport {
  sessions: number;
  requests: number;
  /** Requests with no usable answer. Their turns stay unread. */
  failed: number;
  tokens: number;
  /** The changes to the facts that passed the checks, and those that did not. */
  kept: number;
  dropped: number;
  /** Sessions still to be read. */
  left: number;
  /** Why it ended early, such as that the budget is spent. */
  stopped?: string;
}

/** What Waymark itself spent on the LLM in a period, in every workspace and for every purpose. */
export interface OwnSpending {
  calls: number;
  tokens: number;
  tokensToday: number;
  dailyTokens: number;
  /** The part that went on the sessions asked about, and what the turns that were read had used. */
  distilling: { sessions: number; tokens: number; sessionTokens: number };
}

const selection = scopeSchema.extend({ sinceTsMs: z.number().optional() });

export const distillMethods = {
  /** It sends nothing. */
  distillPlan: method(selection).returns<DistillPlan>(),
  /** Has the LLM read the unread sessions, oldest first, and answers when it has done or must stop. */
  distill: method(selection).returns<DistillReport>(),
  /** How far the latest `distill` has come, while it runs. */
  distillProgress: method(z.object({})).returns<DistillReport | null>(),
  /** About what distilling would have cost, on the latest days with work in any workspace. Null with none. */
  distillForecast: method(z.object({})).returns<{ tokensPerDay: number | null; tokensPerSession: number }>(),
};
