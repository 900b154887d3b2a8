// The page shares this file, so it imports nothing of Node's.

export const DAY_MS = 86_400_000;

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

/** An amount to three figures, as 850, 12.4K or 3.1M. */
export const approximate = (amount: number): string => compact.format(amount);
export const count = (amount: number): string => amount.toLocaleString('en-US');
export const percent = (part: number, whole = 1): string => (whole > 0 ? `${Math.round((100 * part) / whole)}%` : '-');

/** `plural(2, 'fix', 'fixes')` is "2 fixes". */
export function plural(amount: number, noun: string, nouns = `${noun}s`): string {
  return `${count(amount)} ${amount === 1 ? noun : nouns}`;
}

export function money(dollars: number | null): string {
  if (dollars === null) return '-';
  if (dollars > 0 && dollars < 0.005) return '<$0.01';
  return dollars.toLocaleString('en-US', { style: 'currency', currency: 'USD' });
}

export function duration(ms: number): string {
  const minutes = Math.round(ms / 60_000);
  if (minutes < 1) return `${Math.round(ms / 1000)} s`;
  if (minutes < 120) return `${minutes} min`;
  return ms < 2 * DAY_MS ? `${Math.round(minutes / 60)} h` : `${Math.round(ms / DAY_MS)} days`;
}

/** The local date, as 2026-03-09. */
export function day(tsMs: number): string {
  return new Date(tsMs - new Date(tsMs).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** The local time, as 14:05. */
export const clock = (tsMs: number): string => new Date(tsMs).toTimeString().slice(0, 5);
export const when = (tsMs: number): string => `${day(tsMs)} ${clock(tsMs)}`;
