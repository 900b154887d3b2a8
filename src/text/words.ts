import { stemmer } from 'stemmer';

/** Words that say nothing of what a message is about, those of complaint among them. */
const FILLER = new Set(
  `the and for are but not you your all any can could would should will that this these those with from have has had was
  were been its it's let's lets what when where which why how who there here then than them they our out into about also
  just now please yes okay still again same don't doesn't didn't isn't can't won't i'm i've that's does did get got getting
  see want need make use try like some more one only very really too think thing things way work works working broken
  wrong fix fixed error issue problem said told asked already keep fail fails failing failed ugh`.split(/\s+/),
);
/** A topic shows in a message's first few dozen words. */
const WORD_LIMIT = 60;

/** The stems of the words that carry a text's topic. Scripts without spaces give pairs of characters. */
export function topicWords(text: string): Set<string> {
  const words = new Set<string>();
  const pattern = /(?=([\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}]{2})).|[\p{sc=Latin}\p{sc=Cyrillic}\d_']{2,40}/gu;
  for (const [word, pair] of text.toLowerCase().replaceAll('’', "'").matchAll(pattern)) {
    if (pair) words.add(pair);
    else if ((word.length > 2 || /\d/.test(word)) && !FILLER.has(word)) words.add(stemmer(word));
    if (words.size === WORD_LIMIT) break;
  }
  return words;
}

export function shared<T>(a: Iterable<T>, b: ReadonlySet<T>): T[] {
  return [...a].filter((item) => b.has(item));
}

/** The share of all their items that two sets have in common. */
export function likeness<T>(a: ReadonlySet<T>, b: ReadonlySet<T>): number {
  const common = shared(a, b).length;
  return common === 0 ? 0 : common / (a.size + b.size - common);
}

export function sentences(text: string): string[] {
  return text
    .split(/(?<=[.!?])\s|\n/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}
