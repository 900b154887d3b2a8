import { sumBy } from 'es-toolkit';
import type { Usage } from '../../protocol/usage.ts';
import type { Charge } from './usage.ts';

/** A request's price in input tokens, by Anthropic's ratios. It only divides a total, which stays the client's. */
function weightOf({ tokensInput = 0, tokensOutput = 0, tokensCacheRead = 0, tokensCacheWrite = 0 }: Usage): number {
  return tokensInput + 5 * tokensOutput + 0.1 * tokensCacheRead + 1.25 * tokensCacheWrite;
}

/** Shares out each total that a client gave among the requests that it covers. One that covers none stays as it is. */
export function withTotalsShared(charges: Charge[]): Charge[] {
  const requests = charges.filter(({ usage }) => usage.costSinceMs === undefined).map((charge) => ({ ...charge }));
  // A running total is given again at each exit, and the last includes the others.
  const given = charges.filter(({ usage }) => usage.costSinceMs !== undefined);
  given.sort((a, b) => (a.usage.cost ?? 0) - (b.usage.cost ?? 0));
  for (const total of new Map(given.map((one) => [`${one.usage.costSinceMs} ${one.usage.modelId}`, one])).values()) {
    const { modelId, cost = 0, costSinceMs = 0 } = total.usage;
    const covered = requests.filter(
      ({ tsMs, usage }) => usage.modelId === modelId && tsMs >= costSinceMs && tsMs <= total.tsMs,
    );
    const weight = sumBy(covered, ({ usage }) => weightOf(usage));
    if (weight === 0) requests.push({ ...total, agentId: 'client', usage: { modelId, cost } });
    else
      for (const request of covered)
        request.usage = { ...request.usage, cost: (cost * weightOf(request.usage)) / weight };
  }
  return requests;
}
