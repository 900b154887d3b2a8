import weights from '../../../models/skim.json' with { type: 'json' };
import type { Remark } from './remarks.ts';

/** Nearly every English sentence has one. The models were trained on little else, and are less sure of other text. */
const ENGLISH = /\b(?:the|to|is|and|of|for|it|not|with|that|we|be|are|this|use|now|when|from|so|should|only|never)\b/i;
const SHORTEST_SENTENCE = 40;
/** A reply of no more passages costs little to read, and may put a fact in the plainest words. */
const SHORT_REPLY = 2;

const known = new Map(weights as [string, number][]);

export function isForeign(text: string): boolean {
  return text.length > SHORTEST_SENTENCE && !ENGLISH.test(text);
}

/** Below zero for words that are nearly always narration. `models/training/skim.py` learns the weights. */
export function skim({ text, voice }: Pick<Remark, 'text' | 'voice'>): number {
  const lower = text.toLowerCase();
  const first = /^\W*([a-z']*)/.exec(lower)?.[1];
  let sum = (known.get('_length') ?? 0) * Math.log(text.length / 150);
  for (const name of new Set(['_bias', `_${voice}`, `^${first}`, ...(lower.match(/[a-z][a-z']*|[^\w\s]/g) ?? [])]))
    sum += known.get(name) ?? 0;
  return sum;
}

/** The reader takes a thousand times as long as a look at the words, and most of what agents write is narration. */
export function worthReading(remarks: Remark[]): Remark[] {
  const isShort = remarks.filter(({ channel }) => channel === 'reply').length <= SHORT_REPLY;
  return remarks.filter((remark) => {
    const { voice, channel, isGist, text } = remark;
    const isMeant = voice === 'user' || isGist || channel === 'entry' || channel === 'memory';
    return isMeant || (channel === 'reply' && isShort) || isForeign(text) || skim(remark) >= 0;
  });
}
