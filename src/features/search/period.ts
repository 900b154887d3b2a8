import { DAY_MS } from '../../base/amounts.ts';
import type { Filters } from './api.ts';

const DAYS: Record<string, number> = { day: 1, week: 7, month: 31, year: 366 };
const COUNTS = ['a', 'two', 'three', 'four', 'five', 'six'];
const COUNT = `\\d{1,3}|${COUNTS.join('|')}`;
const UNIT = Object.keys(DAYS).join('|');
const PERIOD = new RegExp(
  `\\b(?:(?<day>today|yesterday)|(?:(?:in|over|during|from|since) )?(?:the )?(?<which>this|last|past) (?:(?<span>${COUNT}) )?(?<unit>${UNIT})s?|(?<back>${COUNT}) (?<unitBack>${UNIT})s? ago)\\b(?:'s)?`,
  'i',
);

const countOf = (word = 'a'): number => Number(word) || COUNTS.indexOf(word.toLowerCase()) + 1;

/**
 * The time that a query names, such as "last week", and the query without those words. People mean such words loosely,
 * so "last week" runs from the start of the week before up to now.
 */
export function periodIn(
  text: string,
  nowMs: number,
): { text: string; period: Pick<Filters, 'sinceMs' | 'untilMs'> } | undefined {
  const match = PERIOD.exec(text);
  if (!match?.groups) return undefined;
  const { day, which, span, unit, back, unitBack } = match.groups;
  const rest = text.replace(match[0], ' ').replace(/\s+/g, ' ').trim();
  const midnight = new Date(nowMs).setHours(0, 0, 0, 0);
  const unitMs = (DAYS[(unit ?? unitBack ?? 'day').toLowerCase()] ?? 1) * DAY_MS;
  const between = (sinceMs: number, untilMs?: number): ReturnType<typeof periodIn> => ({
    text: rest,
    period: { sinceMs: Math.max(0, sinceMs), untilMs },
  });
  if (day) return /^t/i.test(day) ? between(midnight) : between(midnight - DAY_MS, midnight);
  if (back) return between(midnight - (countOf(back) + 0.5) * unitMs, nowMs - (countOf(back) - 0.5) * unitMs);
  return between(midnight - (span ? countOf(span) : /^last/i.test(which ?? '') ? 2 : 1) * unitMs);
}
