import { clip } from '../../base/text.ts';
import { CUES } from './cues.ts';

/** People object or vent at the start or the end of a message, seldom in the middle of a long one. */
const MAX_CHARACTERS = 600;
/** A phrase this many words in counts half as much as one at the start. */
const HALVING_WORDS = 24;
/** One cue weighs about as much as the three words that would spell it. */
const CUE_WEIGHT = 0.45;

/** Named features and their strengths. */
export type Features = Map<string, number>;

function wordsOf(text: string): string[] {
  return (
    text
      .toLowerCase()
      .replace(/['’]/g, '')
      .match(/[a-z]+|[?!.,]|\p{Extended_Pictographic}/gu) ?? []
  );
}

const strengthAt = (position: number): number => HALVING_WORDS / (HALVING_WORDS + position);

/** Words and pairs of words, scaled to unit length so that a long message is no louder than a short one. */
function ngrams(words: string[]): Features {
  const found: Features = new Map();
  const padded = ['^', ...words, '$'];
  padded.forEach((word, position) => {
    for (const gram of [word, padded.slice(position, position + 2).join(' ')]) {
      if (!found.has(gram)) found.set(gram, strengthAt(position));
    }
  });
  const length = Math.hypot(...found.values());
  return new Map([...found].map(([gram, strength]) => [gram, strength / length]));
}

/** What the heads see of a text besides its vector: n-grams, cues, length and shouting. */
export function featuresOf(fullText: string): Features {
  const text = clip(fullText, MAX_CHARACTERS);
  const sentences = text.split(/(?<=[.?!])\s+|\n+/).map(wordsOf);
  const features = ngrams(sentences.flat());
  let position = 0;
  for (const words of sentences) {
    const sentence = words.join(' ');
    for (const [name, pattern] of CUES) {
      const index = features.has(`#${name}`) ? -1 : sentence.search(pattern);
      if (index < 0) continue;
      const wordsBefore = sentence.slice(0, index).split(' ').length - 1;
      features.set(`#${name}`, CUE_WEIGHT * strengthAt(position + wordsBefore));
    }
    position += words.length;
  }
  features.set(`#length${Math.floor(Math.log2(position + 1))}`, CUE_WEIGHT);
  if (/\b(STILL|NOT?|AGAIN|WHY|STOP)\b|[?!]{2}/.test(text)) features.set('#shouts', CUE_WEIGHT);
  return features;
}
