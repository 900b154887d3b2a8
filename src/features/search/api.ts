import { z } from 'zod';
import type { CapsuleView } from '../../protocol/capsule.ts';
import { failureModeSchema } from '../../protocol/evaluation.ts';
import { timestamp } from '../../protocol/events.ts';
import { method, scopeSchema } from '../../protocol/method.ts';
import type { Fact } from '../facts/api.ts';

/** A page of whole capsules this long stays well under the limit for one message. */
const MOST_RESULTS = 500;

const name = z.string().min(1).max(4096);
const count = z.number().int().min(1);

/** A capsule must pass every filter that is given. */
export const filtersSchema = z.object({
  /** A file, a folder or an identifier that the capsule names or touched. The end of a path is enough. */
  symbol: name.optional(),
  sinceMs: timestamp.optional(),
  untilMs: timestamp.optional(),
  agentKind: name.optional(),
  agentSessionId: name.optional(),
  /** The user's. */
  emotion: z.enum(['joy', 'anger', 'frustration', 'sad', 'disapproval', 'doubt', 'confused', 'neutral']).optional(),
  failureMode: failureModeSchema.optional(),
  source: z.enum(['turn', 'git', 'note', 'doc', 'checkpoint']).optional(),
});
export type Filters = z.infer<typeof filtersSchema>;

const querySchema = scopeSchema.extend(filtersSchema.shape).extend({
  text: z.string(),
  /** A larger one gives the best 500. */
  limit: count.default(10).overwrite((limit) => Math.min(limit, MOST_RESULTS)),
  mode: z.enum(['hybrid', 'keyword', 'vector']).default('hybrid'),
  /** False skips the cross-encoder and any wait for a model, as search while typing needs. Default: `search.rerank`. */
  rerank: z.boolean().optional(),
});
export type Query = z.output<typeof querySchema>;

const listSchema = scopeSchema.extend(filtersSchema.shape).extend({
  limit: count.max(MOST_RESULTS).default(20),
  offset: z.number().int().min(0).default(0),
});
export type Listing = z.output<typeof listSchema>;

/** Why a capsule was found. */
export interface Match {
  /** Orders the hits of one query, and means nothing across queries. */
  score: number;
  /** The query's words that the capsule holds, whole or in part. */
  words: string[];
  /** The cosine of the query and the capsule's closest passage, when it was found by meaning. */
  similarity?: number;
  /** The cross-encoder's logit, when it was asked. */
  relevance?: number;
  /** The part of the capsule's text that best fits the query. */
  passage: string;
}

export interface Hit extends CapsuleView {
  match: Match;
  /** The standing or confirmed fact that `match.passage` states. */
  fact?: Fact;
  /** Files it touched that have been changed or deleted since. */
  changedPaths: string[];
  /** The capsule that holds the current decision, when this one was superseded. */
  replacedBy?: { id: string; tsMs: number; decision: string };
}

export interface Answer {
  answer: string;
  /** The hits that the answer rests on: its `[1]` is the first. */
  citations: Hit[];
}

export const searchMethods = {
  /** Best first. */
  query: method(querySchema).returns<Hit[]>(),
  /** Has the configured LLM answer the query from its hits. */
  answer: method(querySchema).returns<Answer>(),
  /** Newest first. */
  list: method(listSchema).returns<CapsuleView[]>(),
  /** Returns once everything is found by keyword again. Vectors follow, and `drain` waits for them. */
  reindex: method(scopeSchema).returns<{ workspaces: number; capsules: number }>(),
};
