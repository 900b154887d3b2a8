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
import { proxiedFetch } from '../proxied-fetch.ts';
import { type Failure, jsonIn, MALFORMED, MAX_REASON_CHARACTERS, type Provider } from './attempt.ts';
import type { Endpoint } from './endpoint.ts';

/** Room for a capsule or a cited answer, and a bound on what one call can overrun the budget by. */
const MAX_OUTPUT_TOKENS = 2_048;
/** For a second try: a model that cannot be kept from thinking does so out of the same allowance. */
const ROOMY_OUTPUT_TOKENS = 8_192;
const THIS_MACHINE = /^(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/;
const CUT_SHORT: Failure = { kind: 'cut-short', reason: 'its answer was cut short at the limit on output tokens' };

// The SDK would print its warnings on standard output.
globalThis.AI_SDK_LOG_WARNINGS = false;

/** Where OpenAI-compatible servers differ. Only a server's refusal tells which kind it is. */
interface Dialect {
  /** OpenAI's reasoning models refuse the first. Other servers ignore the second, and would answer without limit. */
  limit: 'max_tokens' | 'max_completion_tokens';
  /** Ollama thinks unless it is told not to. Some models refuse to be told. */
  effort: 'none' | undefined;
}

/** Changes the dialect to suit a refusal, and says whether it did. Each change is made once at most. */
function adapt(dialect: Dialect, error: unknown): boolean {
  if (!APICallError.isInstance(error) || (error.statusCode !== 400 && error.statusCode !== 422)) return false;
  const said = error.responseBody ?? error.message;
  if (dialect.limit === 'max_tokens' && said.includes('max_completion_tokens')) dialect.limit = 'max_completion_tokens';
  else if (dialect.effort && /reasoning|think/i.test(said)) dialect.effort = undefined;
  else return false;
  return true;
}

function modelAt({ provider, model, baseUrl, apiKey }: Endpoint, { limit, effort }: Dialect): LanguageModel {
  // What is meant for a model on this machine must not leave it by way of a proxy.
  const options = {
    baseURL: baseUrl,
    apiKey,
    fetch: THIS_MACHINE.test(new URL(baseUrl).hostname) ? fetch : proxiedFetch,
  };
  const client =
    provider === 'anthropic'
      ? createAnthropic(options)
      : createOpenAICompatible({
          ...options,
          name: provider,
          supportsStructuredOutputs: true,
          transformRequestBody: ({ max_tokens, ...body }) => ({
            ...body,
            [limit]: max_tokens,
            reasoning_effort: effort,
          }),
        });
  const middleware = extractJsonMiddleware({ transform: jsonIn });
  return wrapLanguageModel({ model: client.languageModel(model), middleware });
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
    return MALFORMED;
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

/** Calls an HTTP API, without the SDK's own retries: those ignore a Retry-After of a minute or more, and go uncounted. */
export function apiProvider(endpoint: Endpoint): Provider {
  const dialect: Dialect = { limit: 'max_tokens', effort: 'none' };
  return async ({ instructions, prompt, schema, signal }, roomy) => {
    // Another call may change the dialect while this one is under way.
    const sent = { ...dialect };
    let tokens: number | undefined;
    let cutShort = false;
    try {
      const result = await generateText({
        model: modelAt(endpoint, sent),
        system: instructions,
        prompt,
        output: Output.object({ schema }),
        maxOutputTokens: roomy ? ROOMY_OUTPUT_TOKENS : MAX_OUTPUT_TOKENS,
        maxRetries: 0,
        abortSignal: signal,
        onStepFinish: ({ usage, finishReason }) => {
          tokens = tokensOf(usage);
          cutShort = finishReason === 'length';
        },
      });
      return { answer: result.output, tokens };
    } catch (error) {
      if (cutShort) return { failure: CUT_SHORT, tokens };
      const failure = failureOf(error, endpoint.apiKey);
      if (endpoint.provider !== 'anthropic' && adapt(sent, error)) {
        if (sent.limit !== 'max_tokens') dialect.limit = sent.limit;
        dialect.effort &&= sent.effort;
        failure.kind = 'reworded';
      }
      const unbilled = APICallError.isInstance(error) && error.statusCode !== 200;
      return { failure, tokens: unbilled ? 0 : tokens };
    }
  };
}
