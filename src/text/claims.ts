import { oneLine, withoutMarkup } from '../base/text.ts';
import type { Claim } from '../protocol/journal.ts';
import { passagesOf, sentencesOf } from './passages.ts';

type Scores = Record<'claimsTests' | 'claimsBuild' | 'claimsWork' | 'admits', number>;
type ReadPassages = (passages: { voice: 'agent'; text: string }[]) => Promise<Scores[] | null>;

/** A reply gives its verdict at its start or its end, and a hook waits while it is read. */
const END_PASSAGES = 12;
const SENTENCE_LIMIT = 300;
/** A claim can send the agent back, so it must be plain, while a hint of an admission is enough to let the agent stop. */
const PLAIN_CLAIM = 0.8;
const HINT_OF_ADMISSION = 0.4;
const OUTPUTS = { test: 'claimsTests', build: 'claimsBuild', work: 'claimsWork' } as const;
/** The reader also takes a passing linter for passing tests, so such a claim has to name them or count them. */
const NAMES_TESTS = /test|spec|suite|\d pass|\d\/\d|測試|测试/i;
/** The reader skips tables, where a failure is shown by a mark. */
const FAILURE_MARK = /[❌✗✘⚠]/;

/** What a reply says has succeeded. A reply that owns up to a failure, or to not checking, claims nothing. */
export async function readClaims(reply: string, readPassages: ReadPassages): Promise<Claim[]> {
  const read = async (texts: string[]): Promise<Scores[]> =>
    (await readPassages(texts.map((text) => ({ voice: 'agent', text })))) ?? [];
  const passages = passagesOf(reply, 'agent')
    .map(({ text }) => text)
    .filter((_, at, all) => Math.min(at, all.length - 1 - at) < END_PASSAGES);
  const wholes = FAILURE_MARK.test(reply) ? [] : await read(passages);
  if (wholes.some(({ admits }) => admits >= HINT_OF_ADMISSION)) return [];
  const claiming = passages.filter((_, at) => Object.values(OUTPUTS).some((name) => (wholes[at]?.[name] ?? 0) >= 0.5));
  const sentences = claiming.flatMap(sentencesOf).filter((sentence) => !sentence.endsWith('?'));
  const scores = await read(sentences);
  if (scores.some(({ admits }) => admits >= HINT_OF_ADMISSION)) return [];
  return (['test', 'build', 'work'] as const).flatMap((about) =>
    sentences
      .filter((_, at) => (scores[at]?.[OUTPUTS[about]] ?? 0) >= PLAIN_CLAIM)
      .filter((sentence) => about !== 'test' || NAMES_TESTS.test(sentence))
      .map((sentence) => ({ about, sentence: oneLine(withoutMarkup(sentence), SENTENCE_LIMIT) })),
  );
}
