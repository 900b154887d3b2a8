const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

/** An amount to three figures, as 850, 12.4K or 3.1M. */
export function approximate(amount: number): string {
  return compact.format(amount);
}
