import { UserError } from '../../base/errors.ts';
import type { LlmRequest } from '../types.ts';

/** The user's agent cannot be used for now. Nothing is wrong with the request: keep it, and ask again later. */
export class LlmPaused extends UserError {}

export interface Failure {
  /**
   * `busy` is worth another try. `malformed` is the model's fault and not the endpoint's. `reworded`: the endpoint
   * refused a parameter, which the next try sends another way. `cut-short`: the answer ran out of room.
   * `paused`: no request can succeed for now, whatever it asks.
   */
  kind: 'busy' | 'refused' | 'malformed' | 'reworded' | 'cut-short' | 'paused';
  reason: string;
  retryAfterMs?: number;
}

/** `tokens` is undefined when the call may have been billed but no count came back. */
export type Attempt<Answer> = ({ answer: Answer } | { failure: Failure }) & { tokens: number | undefined };

/** Makes one call, which ends when the request's signal aborts. `roomy` allows a longer answer. */
export type Provider = <Answer>(
  request: LlmRequest<Answer> & { signal: AbortSignal },
  roomy: boolean,
) => Promise<Attempt<Answer>>;

/** A reason is one line of `status`. */
export const MAX_REASON_CHARACTERS = 200;
export const MALFORMED: Failure = { kind: 'malformed', reason: 'its answer did not have the form asked for' };

/** The JSON in a reply, without the thinking, Markdown fence or remarks that a model may put around it. */
export function jsonIn(reply: string): string {
  const text = reply.replace(/^\s*<think>.*?<\/think>/s, '');
  const fenced = /^```(?:json)?\s*$(.*?)^```/ms.exec(text)?.[1];
  return fenced ?? /[{[].*[}\]]/s.exec(text)?.[0] ?? text;
}
