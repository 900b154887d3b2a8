import type { z } from 'zod';
import type { usageSchema } from './events.ts';

// The shims add up usage, so this file loads no schema.

export type Usage = z.infer<typeof usageSchema>;

const AMOUNTS = [
  'cost',
  'tokensInput',
  'tokensOutput',
  'tokensReasoning',
  'tokensCacheRead',
  'tokensCacheWrite',
] as const;

/** The sum of two usages, under the later one's model. An amount that neither reports stays absent. */
export function addUsage(earlier: Usage | undefined, later: Usage): Usage {
  const sum = { ...earlier, ...later };
  for (const name of AMOUNTS) {
    if (earlier?.[name] !== undefined) sum[name] = earlier[name] + (later[name] ?? 0);
  }
  return sum;
}
