// The only module that loads the LLM SDK. It is imported on the first call, so nobody else pays for it.
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import {
  APICallError,
  extractJsonMiddleware,
  generateText,
  type LanguageModel,
  type LanguageModelUsage,
  NoObjectGeneratedError,
  NoOutputGeneratedError,
  Output,
  wrapLanguageModel,
} from 'ai';
import { messageOf } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import type { LlmRequest } from '../types.ts';
import type { Endpoint } from './endpoint.ts';

/** Room for a capsule or a cited answer, and a bound on what one call can overrun the budget by. */
const MAX_OUTPUT_TOKENS = 2_048;
const MAX_REASON_CHARACTERS = 200;

// The SDK would print its warnings on standard output.
globalThis.AI_SDK_LOG_WARNINGS = false;

export interface Failure {
  /** `busy` is worth another try. `malformed` is the model's fault and not the endpoint's. */
  kind: 'busy' | 'refused' | 'malformed';
  reason: string;
  retryAfterMs?: number;
}

/** `tokens` is undefined when the call may have been billed but no count came back. */
export type Attempt<Answer> = ({ answer: Answer } | { failure: Failure }) & { tokens: number | undefined };

function modelAt({ provider, model, baseUrl, apiKey }: Endpoint): LanguageModel {
  const options = { baseURL: baseUrl, apiKey };
  const client =
    provider === 'anthropic'
      ? createAnthropic(options)
      : createOpenAICompatible({ ...options, name: provider, supportsStructuredOutputs: true });
  // Small local models often wrap their JSON in a Markdown fence.
  return wrapLanguageModel({ model: client.languageModel(model), middleware: extractJsonMiddleware() });
}

function tokensOf(usage: LanguageModelUsage | undefined): number | undefined {
  return (usage?.inputTokens ?? 0) + (usage?.outputTokens ?? 0) || undefined;
}

/** Retry-After holds either seconds or a date. */
function retryAfterMs(header: string | undefined): number | undefined {
  const ms = Number(header) * 1000 || Date.parse(header ?? '') - Date.now();
  return ms > 0 ? ms : undefined;
}

function failureOf(error: unknown, apiKey: string | undefined): Failure {
  if (NoObjectGeneratedError.isInstance(error) || NoOutputGeneratedError.isInstance(error)) {
    return { kind: 'malformed', reason: 'its answer did not have the form asked for' };
  }
  // Endpoints quote a rejected key back.
  const message = apiKey ? messageOf(error).replaceAll(apiKey, '[key]') : messageOf(error);
  const reason = oneLine(message, MAX_REASON_CHARACTERS);
  if (!APICallError.isInstance(error)) return { kind: 'refused', reason };
  return {
    kind: error.isRetryable ? 'busy' : 'refused',
    reason: error.statusCode ? `HTTP ${error.statusCode}, ${reason}` : reason,
    retryAfterMs: retryAfterMs(error.responseHeaders?.['retry-after']),
  };
}

/** One request, without the SDK's own retries: those ignore a Retry-After of a minute or more, and go uncounted. */
export async function attempt<Answer>(
  endpoint: Endpoint,
  { instructions, prompt, schema, signal }: LlmRequest<Answer>,
  timeoutSeconds: number,
): Promise<Attempt<Answer>> {
  const timeout = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
  let tokens: number | undefined;
  try {
    const result = await generateText({
      model: modelAt(endpoint),
      system: instructions,
      prompt,
      output: Output.object({ schema }),
      maxOutputTokens: MAX_OUTPUT_TOKENS,
      maxRetries: 0,
      abortSignal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      onStepFinish: ({ usage }) => {
        tokens = tokensOf(usage);
      },
    });
    return { answer: result.output, tokens };
  } catch (error) {
    if (timeout.aborted) return { failure: { kind: 'refused', reason: `no answer in ${timeoutSeconds} s` }, tokens };
    const unbilled = APICallError.isInstance(error) && error.statusCode !== 200;
    return { failure: failureOf(error, endpoint.apiKey), tokens: unbilled ? 0 : tokens };
  }
}
