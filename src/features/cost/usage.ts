import { round, sumBy } from 'es-toolkit';
import { day } from '../../base/text.ts';
import type { JournalEvent } from '../../protocol/journal.ts';
import { addUsage, type Usage } from '../../protocol/usage.ts';
import { ofType } from '../../session/replay.ts';
import { groupBy } from '../history/tally.ts';
import type { Spending, Tokens } from './api.ts';
import { withTotalsShared } from './client-totals.ts';
import { listPrice, ownPrice, type Prices } from './prices.ts';

/** One request to a model or, for a client that reports none, one turn. */
export interface Charge {
  tsMs: number;
  agentId?: string;
  usage: Usage;
}

/** One model's usage on one day. What its client priced is kept apart from what it did not. */
export interface UsageRow {
  day: string;
  modelId: string;
  usage: Usage;
}

/** A request is reported again as its answer streams: the first report has its time, and the last its usage. */
export function requestsIn(events: JournalEvent[]): Charge[] {
  const requests = new Map<string, Charge>();
  for (const { id, tsMs, agentId, usage } of ofType(events, 'request')) {
    requests.set(id, { tsMs: requests.get(id)?.tsMs ?? tsMs, agentId, usage });
  }
  return withTotalsShared([...requests.values()]);
}

export function turnCharges(events: JournalEvent[]): Charge[] {
  const turns = new Map<string | undefined, Charge>();
  for (const { turnKey, replacesKey, tsMs, usage } of ofType(events, 'turn')) {
    if (!usage) continue;
    turns.delete(replacesKey);
    turns.set(turnKey, { tsMs, usage });
  }
  return [...turns.values()];
}

export function usageRows(charges: Charge[]): UsageRow[] {
  const rows = charges.map(({ tsMs, usage }) => ({ day: day(tsMs), modelId: usage.modelId ?? 'unknown', usage }));
  const groups = groupBy(rows, (row) => `${row.day} ${Boolean(row.usage.cost)} ${row.modelId}`);
  return [...groups.values()].map((same) => ({
    ...same[0],
    usage: same.reduce<Usage>((total, { usage }) => addUsage(total, usage), {}),
  }));
}

/** All that the model was given to read in a request. */
export function contextOf(usage: Usage): number {
  return (usage.tokensInput ?? 0) + (usage.tokensCacheRead ?? 0) + (usage.tokensCacheWrite ?? 0);
}

function tokensOf(rows: UsageRow[]): Tokens {
  const parts = {
    input: sumBy(rows, ({ usage }) => usage.tokensInput ?? 0),
    output: sumBy(rows, ({ usage }) => usage.tokensOutput ?? 0),
    reasoning: sumBy(rows, ({ usage }) => usage.tokensReasoning ?? 0),
    cacheRead: sumBy(rows, ({ usage }) => usage.tokensCacheRead ?? 0),
    cacheWrite: sumBy(rows, ({ usage }) => usage.tokensCacheWrite ?? 0),
  };
  return { ...parts, total: sumBy(Object.values(parts), (amount) => amount) };
}

/** Clients report a cost of 0 under a subscription, which says nothing of the price. */
function dollarsOf(row: UsageRow, prices: Prices): { dollars: number; listed: boolean } | undefined {
  if (row.usage.cost) return { dollars: row.usage.cost, listed: false };
  const own = ownPrice(row.modelId, prices);
  const price = own ?? listPrice(row.modelId, row.day);
  if (!price) return undefined;
  const tokens = tokensOf([row]);
  const millionths =
    tokens.input * price.input +
    (tokens.output + tokens.reasoning) * price.output +
    tokens.cacheRead * (price.cacheRead ?? price.input) +
    tokens.cacheWrite * (price.cacheWrite ?? price.input);
  return { dollars: millionths / 1e6, listed: !own };
}

export function spendingOf(rows: UsageRow[], prices: Prices): Spending {
  const amounts = rows.map((row) => dollarsOf(row, prices));
  const known = amounts.filter((amount) => amount !== undefined);
  const total = (some: typeof known): number =>
    round(
      sumBy(some, ({ dollars }) => dollars),
      6,
    );
  return {
    tokens: tokensOf(rows),
    dollars: known.length > 0 ? total(known) : null,
    listDollars: total(known.filter(({ listed }) => listed)),
    unpricedTokens: tokensOf(rows.filter((_, index) => !amounts[index])).total,
  };
}
