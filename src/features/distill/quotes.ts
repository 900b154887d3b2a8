/** Fewer letters occur by chance, or are a mere "go ahead". */
const FEWEST_LETTERS = 10;
/** Such a character says as much as a short word. */
const DENSE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;
const LETTER = /[\p{L}\p{N}]/gu;
const ELLIPSIS = /\[?(?:…|\.{3})\]?/;
/** Past this, the two sides of an ellipsis are not one passage. */
const LONGEST_GAP = 400;

/** A text's letters and digits. Models copy the words of a passage well, and its markup and spacing badly. */
export function lettersOf(text: string): string {
  return (text.match(LETTER) ?? []).map((letter) => letter.toLowerCase()).join('');
}

export function isSubstantial(quote: string): boolean {
  return lettersOf(quote).length + 2 * (quote.match(DENSE)?.length ?? 0) >= FEWEST_LETTERS;
}

/** The passage of `text` that a quotation stands for, with its characters as they are there and nothing left out. */
export function findQuote(quote: string, text: string): string | undefined {
  const [first, ...rest] = quote.split(ELLIPSIS).map(lettersOf).filter(Boolean);
  const letters = lettersOf(text);
  if (!first || !letters.includes(first)) return undefined;
  const places = [...text.matchAll(LETTER)].flatMap(({ 0: letter, index }) =>
    Array.from({ length: letter.toLowerCase().length }, () => ({ from: index, to: index + letter.length })),
  );
  for (let start = letters.indexOf(first); start >= 0; start = letters.indexOf(first, start + 1)) {
    const end = rest.reduce((from, fragment) => {
      const at = from < 0 ? -1 : letters.indexOf(fragment, from);
      return at < 0 || at - from > LONGEST_GAP ? -1 : at + fragment.length;
    }, start + first.length);
    if (end < 0) continue;
    const [from, to] = [places[start]?.from ?? 0, places[end - 1]?.to ?? 0];
    // The marks that cling to its first and last words belong to it: `--force`, (see below).
    const before = /[^\s\p{L}\p{N}]{0,4}$/u.exec(text.slice(Math.max(0, from - 4), from))?.[0] ?? '';
    const after = /^[^\s\p{L}\p{N}]{0,4}/u.exec(text.slice(to))?.[0] ?? '';
    return before + text.slice(from, to) + after;
  }
  return undefined;
}
