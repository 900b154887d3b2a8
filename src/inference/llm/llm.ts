import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../base/errors.ts';
import { plural } from '../../base/text.ts';
import type { Settings } from '../../protocol/settings.ts';
import type { Llm, LlmRequest } from '../types.ts';
import { type Failure, LlmPaused, type Provider } from './attempt.ts';
import { endpointOf } from './endpoint.ts';
import { TokenLedger } from './token-ledger.ts';

/** The waits before the second and third tries, when the endpoint names none. */
const BACKOFF_MS = [500, 2_000];
/** A longer Retry-After is honoured by failing until it has passed, so that no queue stands still behind it. */
const LONGEST_WAIT_MS = 20_000;
/** An endpoint that has failed this many requests in a row is left alone for a while. */
const MAX_FAILED_REQUESTS = 3;
const REST_MS = 60_000;
/** A little under the usual four, so that the estimate errs on the side of the budget. */
const CHARACTERS_PER_TOKEN = 3;

const NO_AGENT = 'llm.provider is agent, but llm.agent names no client. Try `waymark config set llm.agent claude`.';

export interface LlmOptions {
  settings(): Settings;
  /** The file that holds each day's spending. An agent's scratch folders go beside it. */
  ledgerPath: string;
}

/** How one endpoint has been doing. It starts afresh when the settings change. */
interface Health {
  settings: string;
  failedRequests: number;
  notBeforeMs: number;
  reason: string;
  /** The latest failure was of the kind `paused`, and no call has got through since. */
  paused?: boolean;
  provider: Promise<Provider>;
}

class BudgetedLlm implements Llm {
  private readonly ledger: TokenLedger;
  private readonly scratch: string;
  private health: Health | undefined;

  constructor(private readonly options: LlmOptions) {
    this.ledger = new TokenLedger(options.ledgerPath);
    this.scratch = join(dirname(options.ledgerPath), 'llm-calls');
    try {
      // A daemon that was killed during a call left its prompt here.
      rmSync(this.scratch, { recursive: true, force: true });
    } catch {
      // On Windows that call may still hold a file, which is no reason not to start.
    }
  }

  get configured(): boolean {
    const { provider, model, agent } = this.options.settings().llm;
    return provider !== undefined && (provider === 'agent' ? agent : model) !== undefined;
  }

  get problem(): string | undefined {
    const { llm } = this.options.settings();
    if (llm.provider === 'agent' && !llm.agent) return NO_AGENT;
    return this.health?.paused && this.health.settings === JSON.stringify(llm) ? pauseOf(this.health) : undefined;
  }

  spending(): ReturnType<Llm['spending']> {
    const { calls, tokens } = this.ledger.today();
    return { calls, tokens, dailyTokens: this.options.settings().llm.dailyTokens };
  }

  history(): ReturnType<Llm['history']> {
    return this.ledger.days;
  }

  async ask<Answer>(request: LlmRequest<Answer>): Promise<Answer> {
    const { llm } = this.options.settings();
    const health = this.healthUnder(llm);
    const provider = await health.provider;
    const estimate = Math.ceil((request.instructions.length + request.prompt.length) / CHARACTERS_PER_TOKEN);
    let [tries, roomy] = [0, request.isLong === true];
    for (;;) {
      await waitOut(health, request.signal);
      this.checkBudget();
      const settle = this.ledger.charge(estimate);
      const deadline = AbortSignal.timeout(Math.ceil(llm.timeoutSeconds * 1000));
      const signal = request.signal ? AbortSignal.any([request.signal, deadline]) : deadline;
      const result = await provider({ ...request, signal }, roomy);
      settle(result.tokens ?? estimate);
      request.onSpent?.(result.tokens ?? estimate);
      if ('answer' in result) {
        Object.assign(health, { failedRequests: 0, paused: false });
        return result.answer;
      }
      if (request.signal?.aborted) throw cancelled();
      const late: Failure = { kind: 'refused', reason: `no answer in ${llm.timeoutSeconds} s` };
      const failure = deadline.aborted && result.failure.kind !== 'paused' ? late : result.failure;
      if (failure.kind === 'reworded') continue;
      if (failure.kind === 'cut-short' && !roomy) roomy = true;
      else if (!noteFailure(health, failure, tries++)) {
        throw health.paused ? new LlmPaused(pauseOf(health)) : new UserError(`The LLM failed: ${health.reason}.`);
      }
    }
  }

  private healthUnder(llm: Settings['llm']): Health {
    const settings = JSON.stringify(llm);
    if (this.health?.settings !== settings) {
      const provider = providerFor(llm, this.scratch);
      this.health = { settings, failedRequests: 0, notBeforeMs: 0, reason: '', provider };
    }
    return this.health;
  }

  private checkBudget(): void {
    const { tokens, dailyTokens } = this.spending();
    if (tokens < dailyTokens) return;
    throw new UserError(
      `Today's LLM budget of ${plural(dailyTokens, 'token')} is spent. It renews at midnight, or raise llm.dailyTokens.`,
    );
  }
}

/** Throws a UserError that names what the settings lack. */
function providerFor(llm: Settings['llm'], scratch: string): Promise<Provider> {
  if (llm.provider === 'agent') {
    const { agent, model } = llm;
    if (!agent) throw new UserError(NO_AGENT);
    return import('./agent-call.ts').then(({ agentProvider }) => agentProvider(agent, model, scratch));
  }
  const endpoint = endpointOf(llm);
  return import('./api-call.ts').then(({ apiProvider }) => apiProvider(endpoint));
}

function pauseOf({ reason, notBeforeMs }: Health): string {
  const minutes = Math.ceil((notBeforeMs - Date.now()) / 60_000);
  return `The LLM is paused: ${reason}. It is tried again ${minutes > 0 ? `after ${plural(minutes, 'minute')}` : 'when next needed'}.`;
}

const cancelled = (): UserError => new UserError('The LLM call was cancelled.');

async function waitOut(health: Health, signal: AbortSignal | undefined): Promise<void> {
  while (!signal?.aborted) {
    const waitMs = health.notBeforeMs - Date.now();
    if (waitMs <= 0) return;
    if (health.paused) throw new LlmPaused(pauseOf(health));
    if (waitMs > LONGEST_WAIT_MS) {
      throw new UserError(`The LLM is not called for another ${Math.ceil(waitMs / 1000)} s after: ${health.reason}.`);
    }
    await sleep(waitMs, undefined, { signal }).catch(() => {});
  }
  throw cancelled();
}

/** Sets when the endpoint may next be called, by any request, and says whether this one should try again. */
function noteFailure(health: Health, failure: Failure, tries: number): boolean {
  const backoffMs = failure.kind === 'busy' ? BACKOFF_MS[tries] : undefined;
  if (failure.kind === 'malformed' || failure.kind === 'cut-short') health.failedRequests = 0;
  else if (backoffMs === undefined) health.failedRequests++;
  const restMs = backoffMs === undefined && health.failedRequests >= MAX_FAILED_REQUESTS ? REST_MS : 0;
  const waitMs = Math.max(failure.retryAfterMs ?? backoffMs ?? 0, restMs);
  health.notBeforeMs = Math.max(health.notBeforeMs, Date.now() + waitMs);
  health.reason = failure.reason;
  health.paused = failure.kind === 'paused';
  return backoffMs !== undefined;
}

/** Sends its text as it is: the caller redacts. */
export function createLlm(options: LlmOptions): Llm {
  return new BudgetedLlm(options);
}
