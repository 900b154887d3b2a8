import type { Rate } from '../../features/outcomes/api.ts';
import type { Cause } from '../../protocol/verdict.ts';

export { approximate as compact } from '../../base/amounts.ts';

export const DAY_MS = 86_400_000;

const LOCALE = 'en-US';
const money = new Intl.NumberFormat(LOCALE, { style: 'currency', currency: 'USD' });

export const CAUSES: Record<Cause, string> = {
  loop: 'Loop',
  retry_spiral: 'Retry spiral',
  known_fix: 'Known fix',
  false_progress: 'False “done”',
  drift: 'Drift',
  spec: 'Missed instruction',
  frustration: 'Frustration',
  decision_conflict: 'Decision conflict',
  rediscovery: 'Settled before',
  unbounded_horizon: 'No end in sight',
  cost: 'Cost',
  brief: 'Brief',
};

export const count = (value: number): string => value.toLocaleString(LOCALE);
export const plural = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
export const dollars = (value: number | null): string => (value === null ? '–' : money.format(value));
export const percent = (share: number): string => `${Math.round(share * 100)}%`;
export const shareOf = ({ count, of }: Rate): number => (of === 0 ? 0 : count / of);

/** "contextFreshness" and "false_progress" as words. */
export function words(name: string): string {
  const spaced = name.replace(/[A-Z]/g, ' $&').replaceAll('_', ' ').toLowerCase();
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

export function shorten(text: string, limit: number): string {
  return text.length <= limit
    ? text
    : `${[...text]
        .slice(0, limit - 1)
        .join('')
        .trimEnd()}…`;
}

/** Markdown without the marks of its headings, fences and bold words, which are noise in a preview. */
export function unadorned(text: string): string {
  return text.replace(/^#{1,6} |```\w{0,20}/gm, '').replace(/\*\*([\w`][^*\n]{0,200})\*\*/g, '$1');
}

/** The year is left out while it is this one. */
export function date(tsMs: number): string {
  const year = new Date(tsMs).getFullYear() === new Date().getFullYear() ? undefined : 'numeric';
  return new Date(tsMs).toLocaleDateString(LOCALE, { year, month: 'short', day: 'numeric' });
}

export const clock = (tsMs: number): string => new Date(tsMs).toTimeString().slice(0, 5);
export const moment = (tsMs: number): string => `${date(tsMs)}, ${clock(tsMs)}`;

export function duration(ms: number): string {
  const minutes = Math.round(ms / 60_000);
  if (minutes < 1) return `${Math.round(ms / 1000)} s`;
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} h` : `${Math.round(minutes / (24 * 60))} days`;
}
