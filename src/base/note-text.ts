import { oneLine } from './text.ts';

/** Every note starts with this, which is how Waymark knows its own words when they come back in a prompt. */
export const NOTE_MARK = '[waymark]';
export const NOTE_LIMIT = 600;
export const BRIEF_LIMIT = 1500;

/** Makes stored text fit to stand inside a note: one line, unable to start a note or close a client's tag. */
export function inert(text: string, limit: number): string {
  return oneLine(text, limit)
    .replace(/\[(\s*waymark\s*)\]/gi, '($1)')
    .replace(/<(?=\/|[a-z]+[-_]|(?:system|user|assistant|human)\b)/gi, '‹');
}

/** Someone's words, as data between quotation marks that they cannot close. */
export function quote(text: string, limit: number): string {
  return `"${inert(text, limit).replace(/["“”]/g, "'")}"`;
}
