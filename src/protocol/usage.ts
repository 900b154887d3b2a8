import { z } from 'zod';

const amount = z.number().nonnegative().optional();

/** `tokensInput` leaves out cache reads and writes, and `tokensOutput` leaves out `tokensReasoning`. */
export const usageSchema = z.object({
  providerId: z.string().max(256).optional(),
  modelId: z.string().max(256).optional(),
  cost: amount,
  tokensInput: amount,
  tokensOutput: amount,
  tokensReasoning: amount,
  tokensCacheRead: amount,
  tokensCacheWrite: amount,
});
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
