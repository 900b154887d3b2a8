import { z } from 'zod';
import { timestamp } from './events.ts';
import { method } from './method.ts';

export const agentNameSchema = z.enum(['claude', 'copilot', 'opencode', 'codex', 'gemini', 'cursor']);
export type AgentName = z.infer<typeof agentNameSchema>;

/** One run of a shim, as it is sent to the daemon or left in the spool. */
export const deliverySchema = z.object({
  /** Unique to the run, so that a delivery both answered late and spooled counts once. */
  id: z.string().min(1).max(100),
  agent: agentNameSchema,
  /** The client's own name for the event. */
  event: z.string().min(1).max(100),
  /** What the client sent, untranslated. */
  payload: z.unknown(),
  tsMs: timestamp,
  /** When the shim stops listening. */
  deadlineMs: timestamp.optional(),
});
export type Delivery = z.infer<typeof deliverySchema>;

export interface HookAnswer {
  /** The daemon's, so that a newer shim can replace it. */
  version: string;
  builtMs?: number;
  /** What the client is to be told: the shim prints each as one line of JSON. */
  replies: object[];
}

export type HookKind = 'session-start' | 'prompt' | 'before-tool' | 'tool' | 'stop' | 'session-end';

/** When each kind of event last came from each agent. `missed-tool`: a turn's calls were found only in its transcript. */
export type HookActivity = Partial<Record<AgentName, Partial<Record<HookKind | 'missed-tool', number>>>>;

/** How often hooks and the transcripts behind them lately held something unknown, by agent and what it was. */
export type UnknownShapes = Record<string, { count: number; lastMs: number }>;

/** The relay has no clock finer than seconds, and says which build it belongs to. */
const relayedSchema = deliverySchema
  .omit({ tsMs: true, deadlineMs: true })
  .extend({ waitMs: z.number().positive(), build: z.string().max(100) });

export const hooksMethods = {
  hook: method(deliverySchema).returns<HookAnswer>(),
  /** Gives the hook's output in hexadecimal, since the relay cannot parse JSON. */
  relayHook: method(relayedSchema).returns<string>(),
  hookActivity: method(z.object({})).returns<HookActivity>(),
  unknownShapes: method(z.object({})).returns<UnknownShapes>(),
};
