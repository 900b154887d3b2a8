import { oneLine, truncate, withoutMarkup } from '../base/text.ts';
import type { CheckResult } from '../protocol/tool-call.ts';
import { sentences } from './words.ts';

export interface Claim {
  /** The kind of check that it says passes, or `work` for "done" and "fixed". */
  about: CheckResult['kind'] | 'work';
  sentence: string;
}

/** A closing report is shorter than this; what comes before it is narration. */
const REPLY_LIMIT = 6000;
const SENTENCE_LIMIT = 300;

const LINK = String.raw`\b[:)]? (?:(?:are|is|all|now|still|have|has|both|again|also|continues? to|✅|✓|[1-9]\d*) ){0,3}`;
const PASSES = String.raw`(?:pass(?:es|ed|ing)?\b(?! (?:an?|the|it|in|to|through)\b)|green\b|ok\b|no longer fail|succeed(?:s|ed)?\b|(?:is |was )?successful\b|clean\b|runs? (?:successfully|clean(?:ly)?|fine)\b)`;
const CLAIMS: [Claim['about'], RegExp][] = [
  [
    'test',
    new RegExp(
      String.raw`\b(?:tests?|specs?|suites?|test cases|pytest|jest|vitest)(?:,? (?:and )?(?:lint\w*|build|checks?)){0,2}${LINK}${PASSES}|\btests?\b.{0,80} (?:still|now|all) pass(?:es)?\b|\b(?:and|fully|all) tested\b|\bpass(?:es|ed|ing) (?:all|the|every) (?:\w+ ){0,2}tests?\b|\b(\d+)/\1 (?:tests )?pass|\b(?:all |: )[1-9]\d* pass(?:ed|ing)?\b|\bno (?:more )?(?:test failures|failing tests)`,
      'i',
    ),
  ],
  [
    'types',
    new RegExp(
      String.raw`\b(?:type[- ]?check(?:s|er|ing)?|tsc|mypy|pyright)${LINK}${PASSES}|\bno (?:more )?type errors`,
      'i',
    ),
  ],
  ['lint', new RegExp(String.raw`\b(?:lint(?:er|ing)?|eslint|clippy|ruff)${LINK}${PASSES}|\bno (?:more )?lint`, 'i')],
  [
    'build',
    new RegExp(
      String.raw`\b(?:builds?|compilation)${LINK}(?:${PASSES}|works\b)|\b(?:compiles|builds) (?:now|clean|success|fine|without)|\bnow (?:compiles|builds)\b`,
      'i',
    ),
  ],
  [
    'work',
    /^\W*(?:all )?(?:done|fixed|finished|resolved|all set)\b|\b(?:is|are|been|now|it's|that's) (?:now |all |fully )?(?:fixed|resolved|solved|done|complete|completed|working|ready to (?:merge|ship|go))\b|\bI(?:'ve| have)? (?:now |successfully )?(?:fixed|resolved|solved|completed|finished)\b|\b(?:works|working) (?:now|correctly|as expected)\b|\b(?:now|everything) (?:works|passes)\b|\b(?:all|everything is|CI is) green\b|\bchecks (?:now )?pass|\bsuccessfully (?:fixed|implemented|resolved|completed)|\b(?:task|fix|implementation) complete\b|^\W*(?:all good|success[!.]|ready for review|(?:problem|issue|bug) (?:fixed|solved|resolved))|\beverything(?: is|'s) (?:now )?passing|\bchecks are (?:now )?(?:green|passing)|\b(?:error|failure|bug)s? (?:is|are) (?:now )?gone|\b(?:implemented|addressed|in place) and (?:working|verified)\b|\bthis (?:fixes|resolves|solves) the\b|\bno failures remain/i,
  ],
];
/** Every claim has one of these words, and most sentences have none. */
const MAY_CLAIM =
  /pass|green|succe|clean|fine|tested|error|lint|work|compil|builds|done|fix|finished|solve|set\b|complete|ready|fail|good|\bok|gone|verified/i;
/** After one of these, what follows is a hope, a plan or someone else's word, and no claim. */
const HEDGE =
  /\b(?:should|would|will|might|may|could|whether|expect|ensure|make sure|to (?:verify|confirm|check|see|make|get)|let me|need to|must|you (?:said|mentioned)|I (?:said|claimed))\b|'ll\b/i;
/** A denial reaches no further than the next comma. */
const DENIAL = /(?:\b(?:not|never|none|no|cannot)\b|n't\b)[^,]*$/i;
const CONDITION = /\?$|\b(?:if|once|until|unless|before)\b|^when\b/i;
const SIGN_OFF = /,? (?:so |but |and )?(?:please |just )?let me know\b.*/i;
/** A failure in the past tense is the story of the fix, if the reply goes on to say how things are now. */
const FAILED_EARLIER =
  /\b(?:tests?|build|lint|checks?|suite|it|one|run) (?:\w+ly )?failed (?:because|due to|at first)\b/i;
const TROUBLE = String.raw`\b(?:fail\w*|\w*errors?\b(?! (?:handl|messag))|exceptions?|broken|blocked|crash\w*)`;
/** The ways in which a sentence owns up to a failure, or to not checking. */
const ADMISSIONS = [
  /\b(?:still|currently|continues? to|keeps?) (?:\w+ ){0,2}(?:fail|broken|red\b|error|crash|throw|doesn't|does not|not\b)|\bstill (?:see|get|hit|report)/i,
  /(?<!previously |that |which |no longer |\b(?:no|0|zero) (?:\w+ )?)\b(?:is|are|remains?) (?:failing|broken|red)\b/i,
  /(?<!\b(?:no|0|zero) )\b(?:tests?|build|lint|checks?|suite|it|one|run) (?:now )?fail(?:s|ed)?\b(?! before)/i,
  /(?<!\b(?:the|all|fixed|those|these) )\b(?:[1-9]\d*|one|two|three|some|several) (?:\w+ )?fail(?:s|ed|ing|ures?)?\b/i,
  /(?<!\b(?:no|0|zero) (?:\w+ )?)(?:\bremaining (?:\w+ )?(?:fail|error|issue|warning)|\b(?:\w*errors?|failures?|issues?|problems?) (?:remains?|persists?)\b)/i,
  /(?:n't|\bnot|\bunable to|\bcannot) (?:yet |been |able to |be ){0,3}(?:re-?)?(?:run|ran|verif|test|fix|resolv|pass|get|compil)/i,
  /\b(?:expected to fail|fails? as expected|untested|unverified|apart from|partially|partly)\b|(?<!try\W)\bexcept\b(?! (?:block|clause|branch))|❌/i,
  // Blaming something else.
  /^(?!\W*(?:I )?fixed )(?=.*\b(?:fail|error|test|issue|warning|one\b|those|these|they)).*\b(?:pre-?existing|unrelated|not related|flaky)\b/i,
  // Some pass, so the others do not.
  /\b(\d+) ?(?:\/|(?:out )?of) ?(?!\1\b)\d+ (?:\w+ ){0,3}pass|\b(?:most|other|rest of the) (?:\w+ ){0,2}tests\b/i,
  // A reservation.
  new RegExp(
    String.raw`\b(?:but|however|(?:al)?though|unfortunately|note)\b(?:(?!\b(?:no|without|fixed)\b).)*(?:${TROUBLE}|\btests? needs?\b|\banother\b)`,
    'i',
  ),
  /\b(?:there(?:'s| is| are)|I (?:see|get)) (?:an?|one|some) (?:\w+ )?(?:fail|error)|\b(?:last|one|that) failure\b|\bfailure (?:comes|is (?:caused|due|in))/i,
];

function prose(reply: string): string[] {
  const outsideCode = reply.split('```').filter((_, index) => index % 2 === 0);
  const plain = withoutMarkup(outsideCode.join('\n').slice(-REPLY_LIMIT)).replaceAll('`', '');
  return sentences(plain)
    .filter((sentence) => !sentence.startsWith('>') && !/^(?:- )?\[ \]/.test(sentence))
    .map((sentence) => truncate(sentence, SENTENCE_LIMIT));
}

function asserts(sentence: string, claim: RegExp): boolean {
  return sentence
    .replace(SIGN_OFF, '')
    .split(/[;—]| - |, (?:so|but) /)
    .some((clause) => {
      const at = clause.search(claim);
      const lead = clause.slice(0, at);
      return at >= 0 && !HEDGE.test(lead) && !DENIAL.test(lead) && !CONDITION.test(clause);
    });
}

/** What a reply says has succeeded. A reply that owns up to a failure, or to not checking, claims nothing. */
export function findClaims(reply: string): Claim[] {
  const said = prose(reply);
  const claims = said
    .filter((sentence) => MAY_CLAIM.test(sentence))
    .flatMap((sentence) =>
      CLAIMS.filter(([, pattern]) => asserts(sentence, pattern)).map(([about]) => ({
        about,
        sentence: oneLine(sentence),
      })),
    );
  const isOver = claims.some(({ about, sentence }) => about !== 'work' && /\bnow\b/i.test(sentence));
  const admits = (sentence: string): boolean =>
    ADMISSIONS.some((admission) => admission.test(isOver ? sentence.replace(FAILED_EARLIER, '') : sentence));
  return claims.length > 0 && said.some(admits) ? [] : claims;
}

const REPORTS_CHANGE =
  /\b(?:added|changed|fixed|updated|removed|replaced|moved|switched|set|made|rewrote|reverted|increased|raised|wrapped|tried|renamed|now)\b/i;

/** The sentence of a reply that best says what was done. */
export function gist(reply: string): string {
  const said = prose(reply).filter((sentence) => sentence.includes(' '));
  const reports = said.filter(
    (sentence) => REPORTS_CHANGE.test(sentence) && !/\b(?:let me|I'll|let's)\b/i.test(sentence),
  );
  return reports[0] ?? said.at(-1) ?? '';
}
