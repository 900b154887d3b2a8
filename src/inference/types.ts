import type { z } from 'zod';
import type { Download } from '../protocol/core.ts';
import type { Emotion } from '../protocol/verdict.ts';
import type { Voice } from '../text/passages.ts';

/** What the encoder and the reader say of a message. */
export interface Reading {
  /** Of unit length. It stands for the writer's own words, or for the paste when there is nothing else. */
  vector: Float32Array;
  emotion: Emotion;
  pushback: boolean;
}

export interface VoicedText {
  /** A `message` is all of a user's own words in one prompt. */
  voice: Voice | 'message';
  text: string;
}

/** What the reader says of a passage. The numbers are chances from 0 to 1, and all but `durable` and `lasting` hold from 0.5. */
export interface PassageReading {
  /** The likeliest, supposing that the passage is durable. */
  kind: 'decision' | 'rule' | 'trap' | 'howto';
  /** How well worth remembering it is: 0.35 is borderline, 0.75 useful, and 1 worth telling unasked. */
  durable: number;
  /** How sure it is to be true, understood alone and worth telling weeks later. */
  lasting: number;
  /** Supposing that it is durable, it cannot be understood without the passage before it. */
  dependent: number;
  /** It reverses or replaces an earlier stance. */
  reversal: number;
  /** A user's passage is pasted, an example or boilerplate. */
  quoted: number;
  /** A user limits what the agent may do in this task. */
  constraint: number;
  /** An agent says that tests pass. */
  claimsTests: number;
  /** An agent says that the build, lint or type check passes. */
  claimsBuild: number;
  /** An agent says that the work is done. */
  claimsWork: number;
  /** An agent says that something still fails or is unverified. */
  admits: number;
  /** A message calls earlier work wrong, unwanted or still failing. */
  pushback: number;
  /** A message says that the program goes wrong as it runs. */
  fault: number;
  /** A message says that what was asked for or complained of is still so. */
  persists: number;
  /** A message's writer is angry or frustrated. */
  upset: number;
}

/** Each overtakes those after it. The last two are bulk work: facts come before the vectors of search. */
export type Priority = 'interactive' | 'awaited' | 'background' | 'last';

export interface Models {
  /** `unavailable`: the encoder cannot be had for now, and `problem` says why. */
  readonly state: 'cold' | 'loading' | 'ready' | 'unavailable';
  readonly problem: string | undefined;
  /** Set while a model is being fetched. */
  readonly download: Download | undefined;
  /** Names the encoder: vectors compare only under one name. */
  readonly encoderId: string;
  /** Changes with the reader's weights. */
  readonly readerId: string;
  /** Fetches and loads the encoder if need be, and says whether it is ready. Never rejects. */
  load(): Promise<boolean>;
  /** Null, at once, unless the models are ready; it then starts loading them. */
  read(text: string, priority: Priority): Promise<Reading | null>;
  /** Needs no download and no encoder, and waits for the reader to load. Null only if the reader cannot run. */
  readPassages(passages: VoicedText[], priority: Priority): Promise<PassageReading[] | null>;
  embed(texts: string[], priority: Priority): Promise<Float32Array[] | null>;
  /** A relevance logit for each passage; null if the encoder, whose process runs the cross-encoder, cannot be had. */
  rerank(query: string, passages: string[]): Promise<number[] | null>;
  close(): Promise<void>;
}

export interface LlmRequest<Answer> {
  instructions: string;
  prompt: string;
  schema: z.ZodType<Answer>;
  signal?: AbortSignal;
  /** The answer may run to thousands of tokens. */
  isLong?: boolean;
  /** Told what each try was charged, whether or not it brought an answer. */
  onSpent?(tokens: number): void;
}

export interface Llm {
  readonly configured: boolean;
  /** Why the user's agent cannot be asked, such as that it is signed out. */
  readonly problem: string | undefined;
  /** The model's answer, checked against the schema. Rejects with a UserError that says why there is none. */
  ask<Answer>(request: LlmRequest<Answer>): Promise<Answer>;
  /** Today's calls and tokens. */
  spending(): { calls: number; tokens: number; dailyTokens: number };
  /** The local days on which it was used, oldest first. */
  history(): { day: string; calls: number; tokens: number }[];
}
