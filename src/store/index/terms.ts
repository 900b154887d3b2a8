import { stemmer } from 'stemmer';

/** Longer tokens are encoded data, which nobody types. A SHA-256 fits. */
const LONGEST_TERM = 64;
/** Git's abbreviation, under which any longer prefix of a hash finds it. */
const SHORT_HASH = 7;
/** Text repeats its words, so remembering this many skips most of the splitting and stemming. */
const REMEMBERED_TOKENS = 20_000;

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}ー';
const UNSPACED_RUN = new RegExp(`[${UNSPACED}]+`, 'gu');
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');
/** Words joined as in `cart.total`, `dry-run` or `open_file`, and the tails of C++ and C#. */
const TOKEN = /[\p{L}\p{M}\p{N}]+(?:[-_.][\p{L}\p{M}\p{N}]+){0,8}(?:\+\+|#)?/gu;
const CASE_CHANGE = /_|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** All but ASCII and the dashes, quotes, arrows, boxes and emoji that English replies are full of. */
const OTHER_LETTERS = /[^\p{ASCII}\u2010-\u2027\u2190-\u23ff\u2500-\u27bf\u{1f300}-\u{1faff}]/u;
const HASH = /^(?=[a-f]*\d)[\da-f]{8,}$/i;

export const isUnspaced = (token: string): boolean => IS_UNSPACED.test(token);

const remembered = new Map<string, string[]>();

const normal = (word: string): string => stemmer(word.replace(/[-_.]/g, '').toLowerCase());

/** Scripts without spaces are searched by single characters and by pairs, the usual length of their words. */
function characterTerms(run: string): string[] {
  const characters = [...run];
  return [...characters, ...characters.slice(1).map((character, index) => characters[index] + character)];
}

/** `cart.getTotal` is found by itself, by `getTotal` or `get_total`, and by `cart`, `get` and `total`. */
function tokenTerms(token: string): string[] {
  const words = token.split(/[-.]/);
  const parts = words.flatMap((word) => (HASH.test(word) ? word.slice(0, SHORT_HASH) : word.split(CASE_CHANGE)));
  const bare = token.endsWith('#') || token.endsWith('++') ? [token.replace(/\+\+$|#$/, '')] : [];
  const forms = [token, ...words, ...parts, ...bare.filter((word) => word.length > 1)];
  return [...new Set(forms.filter((form) => form.length <= LONGEST_TERM).map(normal))];
}

function termsOfToken(token: string): string[] {
  if (isUnspaced(token)) return characterTerms(token);
  let terms = remembered.get(token);
  if (!terms) {
    terms = tokenTerms(token);
    if (remembered.size >= REMEMBERED_TOKENS) remembered.clear();
    if (token.length <= LONGEST_TERM) remembered.set(token, terms);
  }
  return terms;
}

function withPlainLetters(text: string): string {
  if (!OTHER_LETTERS.test(text)) return text;
  return text
    .normalize('NFKD')
    .replace(/(?<=[a-z])\p{M}+/giu, '')
    .normalize('NFC')
    .replace(UNSPACED_RUN, ' $& ');
}

/** A text's words and identifiers as written, but for accents and full-width forms. */
export function tokensOf(text: string): string[] {
  return withPlainLetters(text).match(TOKEN) ?? [];
}

/** Has every term of a text, and some others. It is many times quicker to make than the terms themselves. */
export function roughTermsOf(text: string): Pick<Set<string>, 'has'> {
  const letters = withPlainLetters(text).toLowerCase().replace(/[-_.]/g, '');
  // Stemming cuts a word's end off and may rewrite the last two letters that are left.
  return { has: (term) => letters.includes(term.slice(0, Math.max(1, term.length - 2))) };
}

/** What a text is found by: its words stemmed, and its identifiers both whole and in parts. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const token of tokensOf(text)) for (const term of termsOfToken(token)) terms.push(term);
  return terms;
}

/** The terms that a name has wherever it stands, be it alone, in a longer path or after a dot. */
export function partsOf(name: string): string[] {
  return [...new Set(termsOf(name.replace(/[-.]/g, ' ')))];
}
