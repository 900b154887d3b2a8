import { z } from 'zod';
import type { CapsuleView } from './capsule.ts';
import { agentEventSchema, envelopeSchema, startReasonSchema, timestamp, turnSchema } from './events.ts';
import { method, type Ok, scopeSchema } from './method.ts';
import { toolCallSchema } from './tool-call.ts';
import type { PromptVerdict, Verdict } from './verdict.ts';

const eventParams = envelopeSchema
  .omit({ tsMs: true })
  .partial({ agentSessionId: true })
  .extend({ sourceTsMs: timestamp.optional() });
export type EventParams = z.infer<typeof eventParams>;

export interface Download {
  model: string;
  receivedBytes: number;
  totalBytes: number;
}

export interface Status {
  version: string;
  pid: number;
  modelsReady: boolean;
  modelsState: 'cold' | 'loading' | 'ready' | 'unavailable';
  download?: Download;
  pending: number;
  /** Today's use of the LLM, when one is configured. */
  llm?: { calls: number; tokens: number; dailyTokens: number };
  /** What is wrong, each with its remedy. */
  problems: string[];
}

/** What a batch of events newly stored. */
export interface Stored {
  sessions: number;
  turns: number;
  toolCalls: number;
  /** Events that were not valid, or were in an excluded folder. */
  skipped: number;
  workspaceIds: string[];
}

export interface WorkspaceInfo {
  id: string;
  name: string;
  root: string;
  capsules: number;
  /** Choices that still stand. */
  decisions: number;
  lastTsMs: number | null;
}

export const eventMethods = {
  startSession: method(eventParams.extend({ reason: startReasonSchema.default('new') })).returns<Verdict>(),
  endSession: method(eventParams).returns<Ok>(),
  checkTurn: method(
    eventParams.extend({ text: z.string(), turnKey: turnSchema.shape.turnKey }),
  ).returns<PromptVerdict>(),
  checkTool: method(eventParams.extend({ call: toolCallSchema })).returns<Verdict>(),
  recordTool: method(eventParams.extend({ call: toolCallSchema })).returns<Verdict>(),
  checkStop: method(eventParams.extend({ assistantText: z.string() })).returns<Verdict>(),
  recordTurn: method(eventParams.extend(turnSchema.shape)).returns<Ok>(),
  importEvents: method(z.object({ events: z.array(agentEventSchema.nullable().catch(null)) })).returns<Stored>(),
};

export const controlMethods = {
  /** `keywords` waits only until everything is found by keyword, not for vectors and emotions. */
  drain: method(
    z.object({ timeoutMs: z.number().nonnegative().optional(), until: z.enum(['keywords', 'done']).default('done') }),
  ).returns<{ pending: number }>(),
  status: method(z.object({ warm: z.boolean().optional() })).returns<Status>(),
  /** With `replaceWith`, only a daemon older than that version or build, or whose files were replaced, stops. */
  stop: method(z.object({ replaceWith: z.string().optional() })).returns<{ stopping: boolean }>(),
};

export const dataMethods = {
  workspaces: method(scopeSchema).returns<WorkspaceInfo[]>(),
  /** A unique prefix of the id is enough. */
  show: method(z.object({ id: z.string().min(1) })).returns<CapsuleView>(),
  /** Oldest first. */
  export: method(
    scopeSchema.extend({
      offset: z.number().int().min(0).default(0),
      limit: z.number().int().min(1).max(200).default(200),
    }),
  ).returns<CapsuleView[]>(),
};
