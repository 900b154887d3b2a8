import { method } from '../../protocol/method.ts';
import type { Settings } from '../../protocol/settings.ts';
import type { OwnSpending } from '../distill/api.ts';
import type { Rate } from '../history/rate.ts';
import { oneSession, rowLimit, type SessionAddress, someSessions } from '../history/selection.ts';

export type Activity = 'exploration' | 'implementation' | 'testing' | 'git' | 'delegation' | 'other';

/** As the clients reported them. No token is in two fields, so `total` is the sum of the rest. */
export interface Tokens {
  input: number;
  output: number;
  reasoning: number;
  cacheRead: number;
  cacheWrite: number;
  total: number;
}

export interface Spending {
  tokens: Tokens;
  /** Null when no client reported money and no price is known. */
  dollars: number | null;
  /** The part of `dollars` that comes from list prices, where neither the client nor the user gave one. */
  listDollars: number;
  /** The tokens that `dollars` leaves out. */
  unpricedTokens: number;
}

/** Tokens that calls put into the context to no purpose. A call counts under one kind only. */
export interface Waste {
  rereads: number;
  hugeOutputs: number;
  loops: number;
  spirals: number;
  total: number;
}

/** The loops and spirals that the guard saw, and the model requests made inside them, cache reads included. */
export interface Stuck {
  loops: number;
  spirals: number;
  tokens: number;
  /** Some of `tokens` comes from the size of outputs, because no usage was reported. */
  estimated: boolean;
  dollars: number | null;
}

export interface ActivityCost {
  activity: Activity;
  calls: number;
  /** What the calls put into the context. */
  tokens: number;
  /** The part of `tokens` that comes from the size of outputs rather than from reported usage. */
  estimatedTokens: number;
}

export interface CallCost {
  tsMs: number;
  /** The tool, with its command or path. */
  label: string;
  activity: Activity;
  tokens: number;
  estimated: boolean;
}

export type ViolationType = Exclude<Activity, 'delegation' | 'other'>;

export interface DelegationSummary {
  /** False for a client without sub-agents, which has no violations. */
  applies: boolean;
  delegations: number;
  violations: Record<ViolationType, number>;
  /** What the violations put into the context, less what sub-agents' reports would have. */
  wasteTokens: number;
  /** The main agent's calls that were part of no violation. */
  compliance: Rate;
  breakerTripped: boolean;
}

export interface SessionCost extends SessionAddress, Spending {
  request: string;
  lastTsMs: number;
  toolCalls: number;
  waste: Waste;
  stuck: Stuck;
  delegation: DelegationSummary;
}

export interface CostReport extends Spending {
  sessions: number;
  /** Sessions whose client reported no usage: they add nothing to `tokens`. */
  sessionsWithoutUsage: number;
  toolCalls: number;
  waste: Waste;
  stuck: Stuck;
  /** Costliest first, up to the request's `limit`. */
  bySession: SessionCost[];
  byAgent: (Spending & { agentKind: string })[];
  byModel: (Spending & { modelId: string })[];
  /** Local dates, oldest first; days without work are left out. */
  byDay: (Spending & { day: string; waste: number })[];
  byActivity: ActivityCost[];
  heaviestCalls: (CallCost & { agentSessionId: string })[];
  policy: Settings['delegation']['policy'];
  /** The last five sessions, newest first. */
  recent: SessionCost[];
  /** Absent when Waymark has no LLM and used none. */
  own?: OwnSpending;
}

export const costMethods = {
  /** Covers the whole scope unless a session is named. */
  cost: method(oneSession.extend({ ...someSessions.shape, limit: rowLimit(10) })).returns<CostReport>(),
  resetBreaker: method(oneSession).returns<SessionAddress & { wasTripped: boolean }>(),
};
