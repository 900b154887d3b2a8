import { z } from 'zod';
import type { SessionRef } from '../../protocol/journal.ts';
import { method, scopeSchema } from '../../protocol/method.ts';
import type { Attempt, Failure } from '../../protocol/tool-call.ts';
import { causeSchema, type NoteRecord } from '../../protocol/verdict.ts';

/** A line of a workspace's fixes.jsonl: one error in one session, and what was done about it. */
export interface FixRecord extends SessionRef {
  id: string;
  /** When the error first showed, and when it last did or was fixed. */
  sinceTsMs: number;
  tsMs: number;
  /** The check that showed it. */
  command: string;
  error: Failure;
  failed: Attempt[];
  /** The attempt after which it was gone. */
  fix?: Attempt;
  /** The command itself was wrong. Its fix is the command that worked in its place. */
  isMisuse?: boolean;
  /** Set when it came from a shared store. */
  origin?: { author: string; member: string };
}

interface InWorkspace {
  workspaceId: string;
  workspaceName: string;
}

export type NoteView = NoteRecord & InWorkspace;

/** All that a workspace knows of one error. */
export interface KnownError extends InWorkspace {
  error: Failure;
  command: string;
  /** How often it came up, and in how many sessions. */
  occurrences: number;
  sessions: number;
  lastTsMs: number;
  /** The latest fix. */
  fix?: Attempt & Pick<FixRecord, 'tsMs' | 'agentKind' | 'agentSessionId' | 'origin'>;
  failed: Attempt[];
}

const limit = z.number().int().min(1).max(10_000).default(50);

export const guardMethods = {
  /** Newest first. */
  notes: method(
    scopeSchema.extend({
      agentSessionId: z.string().optional(),
      cause: causeSchema.optional(),
      delivered: z.boolean().optional(),
      limit,
    }),
  ).returns<NoteView[]>(),
  /** Quiets a note in every session of its workspace; `down: false` undoes it. A unique prefix of the id is enough. */
  thumbsDown: method(z.object({ id: z.string().min(1), down: z.boolean().default(true) })).returns<NoteView>(),
  /** The errors seen in most sessions first, then the latest. */
  knownErrors: method(scopeSchema.extend({ fixedOnly: z.boolean().optional(), limit })).returns<KnownError[]>(),
};

/** What `waymark backtest --json` prints. */
export interface BacktestReport {
  sessions: number;
  turns: number;
  toolCalls: number;
  /** Oldest first. */
  notes: (Pick<
    NoteRecord,
    'agentKind' | 'agentSessionId' | 'agentId' | 'tsMs' | 'causes' | 'evidence' | 'next' | 'nextDetail'
  > & { note: string })[];
}
