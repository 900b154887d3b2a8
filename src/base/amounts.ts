// The page shares this file, so it imports nothing of Node's.

export const DAY_MS = 86_400_000;

// Numbers are not formatted with Intl, whose first use takes half as long as starting Node.
const grouped = (digits: string): string => digits.replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
const SCALES = ['', 'K', 'M', 'B', 'T'];

/** An amount to three figures, as 850, 12.4K or 3.1M. */
export function approximate(amount: number): string {
  const rounded = Number(amount.toPrecision(3));
  const scale = Math.max(
    0,
    SCALES.findLastIndex((_, power) => Math.abs(rounded) >= 1000 ** power),
  );
  return `${Number((rounded / 1000 ** scale).toPrecision(3))}${SCALES[scale]}`;
}

export const count = (amount: number): string => grouped(`${Number(amount.toFixed(3))}`);
export const percent = (part: number, whole = 1): string => (whole > 0 ? `${Math.round((100 * part) / whole)}%` : '-');

/** `plural(2, 'fix', 'fixes')` is "2 fixes". */
export function plural(amount: number, noun: string, nouns = `${noun}s`): string {
  return `${count(amount)} ${amount === 1 ? noun : nouns}`;
}

export function money(dollars: number | null): string {
  if (dollars === null) return '-';
  if (dollars > 0 && dollars < 0.005) return '<$0.01';
  return `${dollars < 0 ? '-' : ''}$${grouped(Math.abs(dollars).toFixed(2))}`;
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
