import type { Usage } from '../../protocol/usage.ts';
import { amount, type Fields, fields } from './fields.ts';

/** A count without the parts of it that are reported separately, such as input without cache reads. */
export function excluding(total: unknown, ...parts: unknown[]): number | undefined {
  const whole = amount(total);
  return whole && Math.max(0, whole - parts.reduce<number>((sum, part) => sum + (amount(part) ?? 0), 0));
}

/** The counts in OpenCode's form, which unlost took over: none of them includes another. */
export function separateCounts({ input, output, reasoning, cache }: Fields): Usage {
  return {
    tokensInput: amount(input),
    tokensOutput: amount(output),
    tokensReasoning: amount(reasoning),
    tokensCacheRead: amount(fields(cache).read),
    tokensCacheWrite: amount(fields(cache).write),
  };
}
