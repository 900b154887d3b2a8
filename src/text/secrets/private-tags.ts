import { MASK } from './mask.ts';

/** A tag that stands alone in a code span is only being spoken of. */
const TAG = /(?!(?<=`)<private>`)<(\/?)private(?: [^<>]{0,80})?>/gi;
/** A tag that was opened and never closed touches its text or has a line to itself. One that is named stands as a word. */
const IN_USE = /(?<![\w<])<[^<>]+>(?!s\b)[\p{L}\p{N}]|(?<=^|\n)<[^<>]+>[ \t]*\r?\n/uy;

/** Masks what is inside `<private>` tags, and all after one that is in use but never closed. */
export function maskPrivateTags(text: string): string {
  const open: number[] = [];
  const spans: [from: number, to: number][] = [];
  const cover = (from: number, to: number): void => {
    while ((spans.at(-1)?.[0] ?? -1) > from) spans.pop();
    spans.push([from, to]);
  };
  for (const { 0: tag, 1: closes, index } of text.matchAll(TAG)) {
    if (!closes) open.push(index);
    else if (open.length > 0) cover(open.pop() as number, index + tag.length);
  }
  const unclosed = open.find((at) => {
    IN_USE.lastIndex = at;
    return IN_USE.test(text);
  });
  if (unclosed !== undefined) cover(unclosed, text.length);
  const kept = spans.map(([from], at) => text.slice(spans[at - 1]?.[1] ?? 0, from));
  return [...kept, text.slice(spans.at(-1)?.[1] ?? 0)].join(MASK);
}
