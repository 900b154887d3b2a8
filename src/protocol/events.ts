import { z } from 'zod';
import { absolutePath } from './method.ts';
import { toolCallSchema } from './tool-call.ts';

const identifier = z.string().min(1).max(1024);
/** The start of the year 10000, past which a date cannot be written. */
export const timestamp = z.number().min(0).max(253_402_300_800_000);

export const envelopeSchema = z.object({
  directory: absolutePath,
  agentKind: identifier,
  agentSessionId: identifier,
  /** Set for a sub-agent; `agentSessionId` is then its parent's. */
  agentId: identifier.optional(),
  tsMs: timestamp,
});

export const startReasonSchema = z.enum(['new', 'resume', 'compact']);
export type StartReason = z.infer<typeof startReasonSchema>;

const amount = z.number().nonnegative().optional();

/** `tokensInput` leaves out cache reads and writes, and `tokensOutput` leaves out `tokensReasoning`. */
export const usageSchema = z.object({
  providerId: z.string().max(256).optional(),
  modelId: z.string().max(256).optional(),
  cost: amount,
  /** Set when this is no request: `cost` is the client's figure for all of the model's requests since this time. */
  costSinceMs: timestamp.optional(),
  tokensInput: amount,
  tokensOutput: amount,
  tokensReasoning: amount,
  tokensCacheRead: amount,
  tokensCacheWrite: amount,
});

export const turnSchema = z.object({
  userText: z.string(),
  /** All that the agent said in the turn, its final reply last. */
  assistantText: z.string(),
  turnKey: identifier.optional(),
  touchedPaths: z.array(z.string()).optional(),
  toolCalls: z.array(toolCallSchema).optional(),
  usage: usageSchema.optional(),
  groundingNote: z.string().optional(),
  sourcePointer: z.string().max(8192).optional(),
  interrupted: z.boolean().optional(),
  /** The user went back to before it, so nothing that it says is in force. */
  rewound: z.boolean().optional(),
  branch: identifier.optional(),
});

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({
    ...envelopeSchema.shape,
    /** The folders other than `directory` that the event came from, the latest last. It is kept only if all are open. */
    workedIn: z.array(absolutePath).optional(),
    /** The address of the repository, by which a `directory` that is gone is still known as a checkout of it. */
    remote: z.string().max(2048).optional(),
    type: z.literal(type),
    ...shape,
  });

/** What happens in an agent's session. Hooks, JSON-RPC calls and transcripts all become these. */
export const agentEventSchema = z.discriminatedUnion('type', [
  /** `summary` is what the agent wrote for itself at a compaction. */
  event('session-start', { reason: startReasonSchema, summary: z.string().optional() }),
  event('prompt', { text: z.string(), turnKey: identifier.optional() }),
  event('before-tool', { call: toolCallSchema }),
  event('tool', { call: toolCallSchema }),
  /** One request to the agent's model. The last event with an id holds its usage. */
  event('request', { id: identifier, usage: usageSchema }),
  event('stop', { assistantText: z.string() }),
  /** A whole exchange. Its time is that of its prompt, and `endTsMs` that of its last words. */
  event('turn', { ...turnSchema.shape, endTsMs: timestamp.optional() }),
  event('session-end', {}),
]);
export type AgentEvent = z.infer<typeof agentEventSchema>;
export type AgentEventOf<Type extends AgentEvent['type']> = Extract<AgentEvent, { type: Type }>;

/**
 * An agent is waiting for the answer to a `live` event, and `history` is read afterwards from a transcript or the spool.
 * A `backtest` is answered as if an agent were waiting, but the checkout is no longer as it was then.
 */
export type Origin = 'live' | 'history' | 'backtest';
