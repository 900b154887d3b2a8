import fc from 'fast-check';
import { expect, test } from 'vitest';
import { approximate, count, money } from '../../src/base/amounts.ts';

test('amounts are written as Intl writes them in American English', () => {
  const intl = (amount: number, options?: Intl.NumberFormatOptions) => amount.toLocaleString('en-US', options);
  const amounts = fc.oneof(fc.integer({ min: -2000, max: 2000 }), fc.integer(), fc.constantFrom(999_499, 999_500));
  fc.assert(
    fc.property(amounts, (amount) => {
      expect(count(amount)).toBe(intl(amount));
      expect(count(amount / 8)).toBe(intl(amount / 8));
      expect(approximate(amount)).toBe(intl(amount, { notation: 'compact', maximumSignificantDigits: 3 }));
      expect(money(amount / 100)).toBe(intl(amount / 100, { style: 'currency', currency: 'USD' }));
    }),
    { seed: 1, numRuns: 300 },
  );
});
