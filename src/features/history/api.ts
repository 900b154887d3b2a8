import { z } from 'zod';
import { method } from '../../protocol/method.ts';
import type { Cause } from '../../protocol/verdict.ts';
import type { SessionCost } from '../cost/api.ts';
import type { Chapter, Decision, FrictionFile, Outcome, RecurringError } from '../outcomes/api.ts';
import { oneSession, rowLimit, someSessions } from './selection.ts';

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

export const historyMethods = {
  /** Whole sessions, latest first. `agents` are all those that have a session in the scope, whatever the filters. */
  sessions: method(
    someSessions.extend({
      /** Only sessions that began before this time. */
      untilTsMs: z.number().optional(),
      /** Words that must all be in a session's id, its first request or the paths that it edited most. */
      text: z.string().max(1000).default(''),
      offset: z.number().int().min(0).default(0),
      limit: rowLimit(50),
    }),
  ).returns<{ total: number; sessions: SessionSummary[]; agents: string[] }>(),
  sessionStory: method(oneSession).returns<SessionStory>(),
};
