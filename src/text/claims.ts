import { oneLine, withoutMarkup } from '../base/text.ts';
import type { Claim } from '../protocol/journal.ts';
import { passagesOf, sentencesOf } from './passages.ts';

type Scores = Record<'claimsTests' | 'claimsBuild' | 'claimsWork' | 'admits', number>;
type ReadPassages = (passages: { voice: 'agent'; text: string }[]) => Promise<Scores[] | null>;

/** A reply gives its verdict at its start or its end, and a hook waits while it is read. */
const END_SENTENCES = 14;
const SENTENCE_LIMIT = 300;
/** A claim can send the agent back, so it must be plain. */
const PLAIN_CLAIM = 0.7;
/** Below this the reader takes any mention of tests or errors for an admission. */
const PLAIN_ADMISSION = 0.75;
const OUTPUTS = { test: 'claimsTests', build: 'claimsBuild', work: 'claimsWork' } as const;
/** The reader also takes a passing linter for passing tests, so such a claim has to name or count them, and give their result. */
const NAMES_TESTS = /(?<![\w/.-])(?:py)?test|spec|suite|\d pass|\d\/\d|測試|测试/i;
const GIVES_RESULT = /pass|green|succe|\bok\b|\d\/\d|[✓✅]|通[過过]/i;
/** Any word of a failure that is not denied or put in the past. Whoever reads it has been told that not all is well. */
const SPEAKS_OF_FAILURE =
  /(?<!\b(?:0|no|zero|not|without|longer|previously|formerly|was|were|had|fix(?:e[ds])?)\b[^.\n]{0,30})\bfail(?:s|ing|ures?)?\b/i;
/** Signs of a failure that the reader misses: the marks of a table, which it skips, and the tersest wordings. */
const OWNS_UP =
  /[❌✗✘⚠]|\b(?:still (?!pass|green|work)|persists?\b|blocked\b|pre-?existing|remaining (?:fail|error)|(\d+) of (?!\1\b)\d+ |[1-9]\d* (?:tests? )?fail(?:s|ed)\b)/i;
/** The reader scores the words of a claim even where they are partly denied, or are someone else's. */
const NO_CLAIM = /\b(?:is|are|does|do)(?: not|n't)\b|\byou (?:said|say)\b/i;

const admits = (scores: Scores): boolean => scores.admits >= PLAIN_ADMISSION && scores.claimsTests < PLAIN_CLAIM;

/** Whether a text has the words that any claim about tests needs. It spares the reader most replies. */
export const speaksOfTests = (text: string): boolean => NAMES_TESTS.test(text) && GIVES_RESULT.test(text);

/** What a reply says has succeeded. A reply that owns up to a failure, or to not checking, claims nothing. */
export async function readClaims(reply: string, readPassages: ReadPassages): Promise<Claim[]> {
  if (OWNS_UP.test(reply) || SPEAKS_OF_FAILURE.test(reply)) return [];
  const sentences = passagesOf(reply, 'agent')
    .flatMap(({ text }) => sentencesOf(text))
    .filter((_, at, all) => Math.min(at, all.length - 1 - at) < END_SENTENCES);
  const scores = (await readPassages(sentences.map((text) => ({ voice: 'agent', text })))) ?? [];
  if (scores.length === 0 || scores.some(admits)) return [];
  const claims = (about: Claim['about'], sentence: string, at: number): boolean =>
    (scores[at]?.[OUTPUTS[about]] ?? 0) >= PLAIN_CLAIM && (about !== 'test' || speaksOfTests(sentence));
  return (['test', 'build', 'work'] as const).flatMap((about) =>
    sentences
      .filter((sentence, at) => claims(about, sentence, at) && !NO_CLAIM.test(sentence))
      .map((sentence) => ({ about, sentence: oneLine(withoutMarkup(sentence), SENTENCE_LIMIT) })),
  );
}
