import { pick } from 'es-toolkit';
import type { CostReport } from '../features/cost/api.ts';
import type { Totals } from '../features/cost/present.ts';
import type { Insights } from '../features/outcomes/api.ts';
import type { MemorySummary } from '../features/timeline/api.ts';
import type { Scope } from '../protocol/method.ts';
import type { Ask } from './api.ts';

/** What the overview and insights draw. A report carries it whole, so it holds no prompts, replies or commands. */
export interface Summary {
  memory: MemorySummary;
  insights: Insights;
  cost: Totals & Pick<CostReport, 'byDay'>;
}

export interface Report extends Summary {
  title: string;
  tsMs: number;
}

export async function loadSummary(ask: Ask, scope: Scope): Promise<Summary> {
  const [memory, insights, cost] = await Promise.all([
    ask('memorySummary', scope),
    ask('insights', scope),
    ask('cost', { ...scope, limit: 1 }),
  ]);
  const totals = pick(cost, [
    'sessions',
    'toolCalls',
    'tokens',
    'dollars',
    'listDollars',
    'unpricedTokens',
    'waste',
    'stuck',
    'byDay',
  ]);
  return { memory, insights: { ...insights, corrections: [] }, cost: totals };
}
