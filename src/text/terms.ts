import { LRUCache } from 'lru-cache';
import { stemmer } from 'stemmer';

/** Words that say nothing of a sentence's subject, the verbs of choosing among them. */
const COMMON = new Set(
  `a about actually add after again all also always am an and any anymore are as at back be because been before being
  better both but by can change chose choose could decide decided decision did do does done don't each else ever for
  forward from get go going good had has have here how i i'll i'm i've if in instead into is it it's its just keep let
  let's lets like longer make me more move must my need never new no not now of ok okay on one only opted or other our
  out over pick please project rather repo same settled should since so some stick still switch switched switching than
  that the their them then there these they this those to too up us use used uses using very want was we we'll we're
  we've went were what when where which while who why will with won't would yes you your`.split(/\s+/),
);
/** Names that people use for one thing. */
const ALIASES = new Map([
  ['postgresql', 'postgres'],
  ['mongodb', 'mongo'],
  ['sqlite3', 'sqlite'],
  ['k8s', 'kubernetes'],
]);

const ANY_WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[\p{L}\d_][\p{L}\d_'+#]{0,60}/gu;
/** The same for text with no other letters, where it is several times quicker. */
const ASCII_WORD = /\w[\w'+#]{0,60}/g;

/** An import stems the same few thousand words again and again. */
const stems = new LRUCache<string, string>({ max: 20_000 });

function stemOf(word: string): string {
  const stem = stems.peek(word) ?? stemmer(ALIASES.get(word) ?? word.replace(/'s?$/, ''));
  if (!stems.has(word)) stems.set(word, stem);
  return stem;
}

/** The stems of the words that carry a text's meaning. Scripts without spaces give pairs of characters. */
export function termsOf(text: string): Set<string> {
  const terms = new Set<string>();
  const lower = text.toLowerCase().replaceAll('’', "'");
  for (const word of lower.match(/[^ -~\s—–→]/.test(lower) ? ANY_WORD : ASCII_WORD) ?? []) {
    if ((word.length > 1 || /\d/.test(word)) && !COMMON.has(word)) terms.add(stemOf(word));
  }
  return terms;
}

export function sharedCount(some: ReadonlySet<string>, others: ReadonlySet<string>): number {
  let count = 0;
  for (const term of some) if (others.has(term)) count++;
  return count;
}

/** Whether `all` holds every one of `some`, which is not empty. */
export function within(some: ReadonlySet<string>, all: ReadonlySet<string>): boolean {
  return some.size > 0 && sharedCount(some, all) === some.size;
}

export function same(some: ReadonlySet<string>, others: ReadonlySet<string>): boolean {
  return some.size === others.size && within(some, others);
}
