import { termsOf, tokensOf } from '../../store/index/terms.ts';
import { STOP_TERMS } from './stop-words.ts';

/** A pasted page has more, but these many say what it is about, and each costs a look-up. */
const MOST_TERMS = 64;

const isOneCharacter = (term: string): boolean => /^\P{ASCII}$/u.test(term);

/** The terms of a token that say something. In Chinese or Japanese, single characters of a longer word do not. */
export function tellingTerms(token: string): string[] {
  const terms = termsOf(token);
  return terms.filter((term) => !STOP_TERMS.has(term) && (terms.length === 1 || !isOneCharacter(term)));
}

/** The distinct terms that name a text's subject. */
export function subjectTerms(text: string): string[] {
  return [...new Set(tokensOf(text).flatMap(tellingTerms))].slice(0, MOST_TERMS);
}

/** What to search for: the subject's terms or, for a query such as "not", whatever it has. */
export function queryTerms(text: string): string[] {
  const terms = subjectTerms(text);
  return terms.length > 0 ? terms : [...new Set(termsOf(text))].slice(0, MOST_TERMS);
}

/** The words of a text, as written, that have one of the terms. */
export function wordsWith(text: string, terms: ReadonlySet<string>): string[] {
  return [...new Set(tokensOf(text))].filter((token) => termsOf(token).some((term) => terms.has(term)));
}
