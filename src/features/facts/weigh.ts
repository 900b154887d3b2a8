import weights from '../../../models/weights.json' with { type: 'json' };

/** What is known of one case, by name. `models/weights.md` says how the weights were learned. */
export type Signals = Record<string, number | boolean | undefined>;

type Model = keyof typeof weights;

/** The log-odds that a logistic model gives to a case, or that further signals add to those `from` which it starts. */
export function oddsOf(model: Model, signals: Signals, from = weights[model].bias): number {
  const known: Record<string, number> = weights[model];
  let sum = from;
  for (const name in signals) sum += (known[name] ?? 0) * Number(signals[name] ?? 0);
  return sum;
}

export const chanceOf = (odds: number): number => 1 / (1 + Math.exp(-odds));

export const weigh = (model: Model, signals: Signals, from?: number): number => chanceOf(oddsOf(model, signals, from));

/** Logistic models add up log-odds, so a chance enters them in that form. */
export function logit(chance: number): number {
  const bounded = Math.min(0.99, Math.max(0.01, chance));
  return Math.log(bounded / (1 - bounded));
}
