import { stripVTControlCharacters } from 'node:util';

const CUT_MARK = '\n[…]\n';

/** Moves an index back by one when it falls between the two halves of a character. */
function boundary(text: string, index: number): number {
  const code = text.charCodeAt(index);
  return code >= 0xdc00 && code <= 0xdfff ? index - 1 : index;
}

/** Shortens a text to `limit` by cutting out its middle: requests and errors show at the two ends. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor((limit - CUT_MARK.length - 1) / 2);
  return text.slice(0, boundary(text, half)) + CUT_MARK + text.slice(boundary(text, text.length - half));
}

/** Shortens a text to `limit` by cutting off its end. */
export function truncate(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, boundary(text, limit - 1)).trimEnd()}…`;
}

/** Removes escape sequences, control characters and direction overrides, keeping line breaks and tabs. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

export function oneLine(text: string, limit = Number.POSITIVE_INFINITY): string {
  return truncate(printable(text).replace(/\s+/g, ' ').trim(), limit);
}

/** `plural(2, 'fix', 'fixes')` is "2 fixes". */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? noun : nouns}`;
}

/** The local date, as 2026-03-09. */
export function day(tsMs: number): string {
  const date = new Date(tsMs);
  return new Date(tsMs - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
