import { z } from 'zod';
import type { TurnEvaluation } from '../../protocol/evaluation.ts';
import type { StartReason } from '../../protocol/events.ts';
import { method, scopeSchema } from '../../protocol/method.ts';
import type { CheckResult, ToolKind } from '../../protocol/tool-call.ts';
import type { EmotionLabel, Note } from '../../protocol/verdict.ts';

/** A call that neither changed a file nor ran a check. */
export interface PlainCall {
  kind: ToolKind;
  label: string;
  failed: boolean;
}

export type TimelineBody =
  | { type: 'start'; reason: StartReason }
  | { type: 'prompt'; text: string; capsuleId?: string; emotion?: EmotionLabel; pushback?: boolean }
  /** A run of `count` calls. */
  | { type: 'steps'; count: number; failed: number; steps: PlainCall[] }
  /** `attempt` numbers the rounds of edits made while a check is failing. */
  | { type: 'edit'; paths: string[]; command?: string; oldText?: string; newText?: string; attempt?: number }
  /** `written` is the whole command line that ran the check. */
  | ({ type: 'check'; errors: string[]; written?: string } & Omit<CheckResult, 'failures'>)
  | ({ type: 'note'; delivered: boolean } & Pick<Note, 'text' | 'causes' | 'evidence'>)
  | { type: 'reply'; text: string }
  | { type: 'end' };

export type TimelineEntry = TimelineBody & {
  /** Unique in its session. A note's is the note's own id. */
  id: string;
  tsMs: number;
  agentId?: string;
  /** The guard's reading once this had happened. */
  intensity: TurnEvaluation['intensity'];
};

/** An entry as the curve draws it. `at` is its place in the session, from 1. */
export interface CurvePoint extends Pick<TimelineEntry, 'id' | 'tsMs' | 'intensity'> {
  at: number;
  mark?: 'note' | 'failed' | 'passed';
}

export interface Timeline {
  total: number;
  /** How many entries come before those of this page. */
  offset: number;
  limit: number;
  entries: TimelineEntry[];
  /** The whole session, thinned when it is long. */
  curve: CurvePoint[];
  /** Whether the agent seems to be still at work. */
  active: boolean;
}

export interface MemorySummary {
  capsules: number;
  /** Standing or confirmed. */
  facts: number;
  agents: string[];
  /** Newest first. */
  latest: { tsMs: number; text: string }[];
}

export const timelineMethods = {
  /**
   * One page of a session, oldest first. Without `offset` it is the page that holds `focus`, the id of an entry or a
   * capsule; failing that, the last page of an active session and the first of any other.
   * An `offset` past the end gives the last page.
   */
  timeline: method(
    z.object({
      workspaceId: z.string(),
      agentKind: z.string(),
      agentSessionId: z.string(),
      focus: z.string().optional(),
      offset: z.number().int().min(0).optional(),
      limit: z.number().int().min(1).max(1000).default(200),
    }),
  ).returns<Timeline>(),
  memorySummary: method(scopeSchema).returns<MemorySummary>(),
  /** Differs from its last value whenever something in the scope was written, or a workspace came or went. It reads no file's contents. */
  revision: method(scopeSchema).returns<{ revision: string }>(),
};
