import weights from '../../../models/weights.json' with { type: 'json' };

/** What is known of one case, by name. `models/weights.md` says how the weights were learned. */
export type Signals = Record<string, number | boolean | undefined>;

/** The chance that a logistic model gives to a case. */
export function weigh(model: keyof typeof weights, signals: Signals): number {
  const known: Record<string, number> = weights[model];
  let sum = known.bias ?? 0;
  for (const name in signals) sum += (known[name] ?? 0) * Number(signals[name] ?? 0);
  return 1 / (1 + Math.exp(-sum));
}

/** Logistic models add up log-odds, so a chance enters them in that form. */
export function logit(chance: number): number {
  const bounded = Math.min(0.99, Math.max(0.01, chance));
  return Math.log(bounded / (1 - bounded));
}
