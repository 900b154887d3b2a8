import type { z } from 'zod';
import type { Download } from '../protocol/core.ts';
import type { Emotion } from '../protocol/verdict.ts';

/** All that one pass of the encoder says of a message. */
export interface Reading {
  /** Of unit length. It stands for the writer's own words, or for the paste when there is nothing else. */
  vector: Float32Array;
  emotion: Emotion;
  pushback: boolean;
}

/** Interactive work overtakes background work. */
export type Priority = 'interactive' | 'background';

export interface Models {
  /** `unavailable`: the encoder cannot be had for now, and `problem` says why. */
  readonly state: 'cold' | 'loading' | 'ready' | 'unavailable';
  readonly problem: string | undefined;
  /** Set while a model is being fetched. */
  readonly download: Download | undefined;
  /** Names the encoder: vectors compare only under one name. */
  readonly encoderId: string;
  /** Fetches and loads the encoder if need be, and says whether it is ready. Never rejects. */
  load(): Promise<boolean>;
  /** Null, at once, unless the models are ready; it then starts loading them. */
  read(text: string, priority: Priority): Promise<Reading | null>;
  embed(texts: string[], priority: Priority): Promise<Float32Array[] | null>;
  /** A relevance logit for each passage; null if the cross-encoder cannot be had. */
  rerank(query: string, passages: string[]): Promise<number[] | null>;
  close(): Promise<void>;
}

export interface LlmRequest<Answer> {
  instructions: string;
  prompt: string;
  schema: z.ZodType<Answer>;
  signal?: AbortSignal;
}

export interface Llm {
  readonly configured: boolean;
  /** The model's answer, checked against the schema. Rejects with a UserError that says why there is none. */
  ask<Answer>(request: LlmRequest<Answer>): Promise<Answer>;
  /** Today's calls and tokens. */
  spending(): { calls: number; tokens: number; dailyTokens: number };
}
