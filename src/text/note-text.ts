import { oneLine } from '../base/text.ts';
import { ADDED_BLOCKS, MACHINE_TAGS } from './client-tags.ts';

/** Every note starts with this, which is how Waymark knows its own words when they come back in a prompt. */
export const NOTE_MARK = '[waymark]';
export const NOTE_LIMIT = 600;
export const BRIEF_LIMIT = 3000;
export const RECALL_LIMIT = 1000;
export const FILE_NOTE_LIMIT = 500;
/** Claude Code moves a longer note to a file. */
export const HANDOFF_LIMIT = 10_000;

const FRAMING_TAGS = [
  ...ADDED_BLOCKS,
  ...MACHINE_TAGS,
  '(?:system|hook|untrusted|additional)[-_](?:context|message|prompt|output|instructions)',
  '(?:tool|function)[-_](?:use|calls?|results?|response|output)',
];
/** Only tags that a client or a model gives a meaning to: `</div>`, `List<User>` and `<user>@host` are values. */
const FRAMING_TAG = new RegExp(`<(?= ?/? ?(?:${FRAMING_TAGS.join('|')})(?![\\w-]))`, 'gi');
const ROLE_TAG = /<(?=\/?(?:system|assistant|human|developer|SYSTEM)>|\/user>|user>(?![@:/])|\|\w+\|>)/g;
const QUOTATION_MARKS = ['""', '“”', '«»', '⟦⟧'];

/** Makes stored text fit to stand inside a note: one line, unable to start a note or close a client's tag. */
export function inert(text: string, limit: number): string {
  return oneLine(text, limit)
    .replace(/\[(\s*waymark\s*)\]/gi, '($1)')
    .replace(FRAMING_TAG, '‹')
    .replace(ROLE_TAG, '‹');
}

/** A text between runs of `mark` that are longer than any in it, as Markdown writes code. */
export function fenced(text: string, mark: string): string {
  let fence = mark;
  while (text.includes(fence)) fence += mark;
  return fence === mark ? mark + text + mark : `${fence} ${text} ${fence}`;
}

/** Someone's words, unchanged, between quotation marks that they do not hold and so cannot close. */
export function quote(text: string, limit: number): string {
  const words = inert(text, limit);
  const marks = QUOTATION_MARKS.find((pair) => ![...pair].some((mark) => words.includes(mark)));
  return marks ? marks[0] + words + marks[1] : fenced(words, '"');
}
