import { addUsage, type Usage } from '../../protocol/usage.ts';
import type { Conversation } from '../transcripts/conversation.ts';
import { amount, type Fields, fields, identifier } from '../transcripts/fields.ts';
import { excluding } from '../transcripts/tokens.ts';

/** A session uses a handful of models. */
const MODELS_LIMIT = 100;

/** Copilot's input includes the cache, and its output includes reasoning. Its `cost` counts requests, not dollars. */
function usageOf(modelId: string | undefined, counts: Fields): Usage {
  return {
    providerId: 'github-copilot',
    modelId,
    tokensInput: excluding(counts.inputTokens, counts.cacheReadTokens, counts.cacheWriteTokens),
    tokensOutput: excluding(counts.outputTokens, counts.reasoningTokens),
    tokensReasoning: amount(counts.reasoningTokens),
    tokensCacheRead: amount(counts.cacheReadTokens),
    tokensCacheWrite: amount(counts.cacheWriteTokens),
  };
}

/** New clients record each request. Older ones record output per message, and the rest as totals at shutdown. */
export class CopilotUsage {
  private readonly reported = new Map<string | undefined, Usage>();
  private hasRecords = false;

  constructor(private readonly conversation: Conversation) {}

  record(id: string, counts: Fields): void {
    this.hasRecords = true;
    this.report(id, usageOf(identifier(counts.model), counts));
  }

  message(id: string, modelId: string | undefined, outputTokens: unknown): void {
    if (!this.hasRecords && amount(outputTokens)) this.report(id, usageOf(modelId, { outputTokens }));
  }

  /** Reports what the running totals hold beyond all that was reported before. */
  shutdown(id: string, modelMetrics: Fields): void {
    if (this.hasRecords) return;
    for (const [index, [model, metrics]] of Object.entries(modelMetrics).entries()) {
      const total = usageOf(identifier(model), { ...fields(fields(metrics).usage), reasoningTokens: undefined });
      const reported = this.reported.get(total.modelId) ?? {};
      const counts = ['tokensInput', 'tokensOutput', 'tokensCacheRead', 'tokensCacheWrite'] as const;
      for (const name of counts) total[name] = excluding(total[name], reported[name]);
      if (counts.some((name) => total[name])) this.report(`totals:${id}:${index}`, total);
    }
  }

  private report(id: string, usage: Usage): void {
    this.conversation.request(id, usage);
    if (this.reported.size >= MODELS_LIMIT) return;
    this.reported.set(usage.modelId, addUsage(this.reported.get(usage.modelId), usage));
  }
}
