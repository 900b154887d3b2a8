import { clip, oneLine } from '../../base/text.ts';
import { ownWords } from '../../text/own-words.ts';
import type { Decision, Intent, Level } from './api.ts';

/** Enough of a request to know it again. */
export const REQUEST_LIMIT = 300;
/** A request says what it wants near its two ends. */
const READ_LIMIT = 2000;
/** A request shorter than this, in characters, has no room to describe a place or a result in its own words. */
const TERSE = 160;

const words = (list: string): RegExp => new RegExp(`\\b(?:${list})\\b`, 'i');

/** The verb that comes first in a request decides. */
const VERBS: [Intent, RegExp][] = [
  ['implement', words('add|implement|create|build|write|make an?|set up|scaffold|generate|introduce|support|draft')],
  [
    'modify',
    words(
      'fix|change|update|refactor|rename|remove|delete|drop|replace|move|migrate|upgrade|bump|improve|optimi[sz]e|simplify|' +
        'rewrite|convert|revert|clean|adjust|make|address|merge|commit|release|deploy|publish|switch|use',
    ),
  ],
  [
    'investigate',
    words(
      'investigate|debug|diagnose|why|review|analy[sz]e|audit|explore|research|look (?:at|into)|find|figure out|check|inspect|search|read',
    ),
  ],
  ['question', words('explain|describe|tell me|summari[sz]e|list|show me')],
];
const ASKS = /^(?:what|how|where|which|who|when|is|are|does|do (?:we|i|you)|should|can (?:i|we))\b/i;
const SYMPTOM = words(
  "fail(?:s|ed|ing)?|broken|crash(?:es|ed|ing)?|bugs?|errors?|(?:not|doesn'?t|isn'?t) work(?:ing)?",
);

const HAZARDS: [string, RegExp][] = [
  ['deletes or overwrites', words('delete|drop|wipe|purge|truncate|force[- ]push|reset --hard|rm -rf')],
  ['reaches production', words('production|prod|deploy(?:ment)?|publish|release')],
  ['changes stored data', words('migrat(?:e|ions?)|schema|database|backfill')],
  ['touches security', words('auth(?:entication|ori[sz]ation)?|passwords?|credentials?|secrets?|encryption|login')],
  ['touches money', words('payments?|billing|invoices?|refunds?')],
  [
    'is broad',
    words('refactor|rewrite|everywhere|everything|(?:whole|entire) (?:codebase|project|repo|app)|all (?:the )?files'),
  ],
];

const NAMES_A_PLACE = /`|\w\/\w|\w\.[a-z]{1,4}\b|[a-z][A-Z]|\w_\w|@\w/;
const NAMES_A_RESULT = words(
  'should|must|so that|until|expect(?:s|ed)?|instead|tests?|pass(?:es|ing)?|ensure|make sure|verify',
);
const NAMES_THE_SYMPTOM = /Error\b|Exception\b|error:|\bwhen\b|\n|"/;

function intentOf(said: string): Intent {
  if (ASKS.test(said)) return SYMPTOM.test(said) ? 'investigate' : 'question';
  const [first] = VERBS.map(([intent, verbs]) => ({ intent, at: said.search(verbs) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at);
  if (first) return first.intent;
  if (SYMPTOM.test(said)) return 'investigate';
  return said.includes('?') ? 'question' : 'modify';
}

function unsaidIn(request: string, changes: boolean): string[] {
  const terse = changes && request.length < TERSE;
  return [
    ...(terse && !NAMES_A_PLACE.test(request) ? ['where in the code'] : []),
    ...(terse && !NAMES_A_RESULT.test(request) ? ['how to tell that it is done'] : []),
    ...(request.length < TERSE && SYMPTOM.test(request) && !NAMES_THE_SYMPTOM.test(request)
      ? ['the error, or how to reproduce it']
      : []),
  ];
}

/** Reads a session's first request. Risk rises by one level for each reason. */
export function readDecision(text: string, tsMs: number): Decision {
  const request = clip(text, READ_LIMIT);
  const said = ownWords(request) || request;
  const intent = intentOf(said);
  const changes = intent === 'implement' || intent === 'modify';
  const unsaid = unsaidIn(request, changes);
  const riskReasons = changes ? HAZARDS.filter(([, signs]) => signs.test(said)).map(([reason]) => reason) : [];
  if (unsaid.length > 1) riskReasons.push('leaves much to guess');
  const risk: Level = (['low', 'medium'] as const)[riskReasons.length] ?? 'high';
  return { tsMs, request: oneLine(text, REQUEST_LIMIT), intent, risk, riskReasons, unsaid, tools: [] };
}
