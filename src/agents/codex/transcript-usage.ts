import type { Usage } from '../../protocol/usage.ts';
import { amount, type Fields, fields, isFields } from '../transcripts/fields.ts';
import { excluding } from '../transcripts/tokens.ts';

/** Codex's input includes the cache, and its output includes reasoning. */
function usageOf(counts: Fields): Usage {
  return {
    tokensInput: excluding(counts.input_tokens, counts.cached_input_tokens, counts.cache_write_input_tokens),
    tokensOutput: excluding(counts.output_tokens, counts.reasoning_output_tokens),
    tokensReasoning: amount(counts.reasoning_output_tokens),
    tokensCacheRead: amount(counts.cached_input_tokens),
    tokensCacheWrite: amount(counts.cache_write_input_tokens),
  };
}

/** Reads a rollout's `token_count` events, each of which has the last request's usage and a running total. */
export class TokenCounts {
  private total: Fields | undefined;

  /** The requests since the previous event: none when only the rate limits changed, two when one went unreported. */
  requests(info: Fields): Usage[] {
    const last = info.last_token_usage;
    if (!isFields(last)) return [];
    const [before, total] = [this.total, fields(info.total_token_usage)];
    this.total = total;
    if (before?.total_tokens === undefined) return [usageOf(last)];
    if (total.total_tokens === before.total_tokens) return [];
    const unreported = Object.keys(total).map((name) => [name, excluding(total[name], before[name], last[name])]);
    const missed: Fields = Object.fromEntries(unreported);
    return (missed.input_tokens ? [missed, last] : [last]).map(usageOf);
  }
}
