import { amount } from './fields.ts';

/** A count without the parts of it that are reported separately, such as input without cache reads. */
export function excluding(total: unknown, ...parts: unknown[]): number | undefined {
  const whole = amount(total);
  return whole && Math.max(0, whole - parts.reduce<number>((sum, part) => sum + (amount(part) ?? 0), 0));
}
