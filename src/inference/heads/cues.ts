const NOT = '(not|no|never|nothing|doesnt|dont|didnt|isnt|arent|wasnt|wont|cant|cannot|hasnt|havent)';
const BAD =
  '(fail\\w*|broken?|breaks|crash\\w*|errors?|wrong|incorrect\\w*|missing|empty|blank|off|stuck|hangs?|gone|odd|' +
  'strange|weird|worse|bugs?|issues?|problems?|warnings?)';
/** The start of a sentence, or one word into it. */
const OPENING = '^(\\S+ (, )?)?';
/** Up to this many words of any kind. */
const gap = (words: number): string => `(\\S+ ){0,${words}}`;

/**
 * Families of phrases, over a sentence's lower-case words without apostrophes. A cue decides nothing: training gives it
 * a weight, and lets a phrase seen once count for its whole family. Changing one means training the heads again.
 */
const PHRASES: Record<string, string[]> = {
  still: ['still'],
  stillBad: [`still ${gap(3)}(${NOT}|${BAD}|too|same|old)`, `${BAD} ${gap(2)}still`],
  stillThere: ['still (see|get|got|show|there|here|happen\\w*|exist|appear|\\w+ing|\\w+s)'],
  persists: [
    'persists?|(keeps?|continues to) \\w+ing|(is|are) back',
    'same (error|issue|problem|result|thing|failure|bug|behaviou?r)s?',
    'no (luck|change|difference|effect)|nothing (happen|change)\\w*',
  ],
  badAgain: [`(${BAD}|happen\\w*|${NOT}) ${gap(3)}again`, '^again'],
  badNow: [`now ${gap(4)}(${NOT}|${BAD})`, `(${NOT}|${BAD}) ${gap(4)}(now|anymore)`, 'no longer'],
  nowIt: ['now (it|its|i get|i see|im getting|theres|there)'],
  notWorking: [`${NOT} ${gap(3)}(work|works|working|worked|fix|fixed|help|solve\\w*|resolved?)`, 'stopped working'],
  notShowing: [
    `(not|doesnt|didnt|isnt|arent|wasnt|wont) ${gap(2)}` +
      '(show|appear|display|render|load|visible|updat|chang|appl|match|align|open|sav|there|click|fire|trigger)\\w*',
  ],
  notSeeing: [`(i|im|we) ${gap(2)}${NOT} ${gap(1)}(see|seeing|find)`],
  showsNothing: [
    '(shows?|showing|prints?|returns?|says|lists?|does|got|get|see|contains) (no|nothing|zero|only)',
    'none of|it (only|just|always|somehow)|always (shows?|lists?|returns?)',
  ],
  notRight: [
    `(not|isnt|doesnt|arent|dont) ${gap(2)}` +
      '(fully|entirely|really|right|correct|correctly|true|accurate|good|quite|properly|enough|great|useful|helpful)',
    `(is|are|thats|its|looks?|seems?|was) ${gap(2)}(wrong|incorrect|off|worse|misleading|inaccurate)`,
  ],
  wrong: ['wrong|incorrect\\w*'],
  looksBad: [
    `(looks?|seems?|feels?) ${gap(3)}(odd|strange|weird|bad|ugly|broken|same|too)`,
    '(is|are|its|thats|way|bit) too',
  ],
  expected: [
    `(should have|shouldve|expect\\w*|supposed|there should) ${gap(14)}but`,
    'even though|would(nt| have)? expect\\w*',
  ],
  wasBetter: [
    `(was|were|worked|looked) ${gap(2)}before`,
    'used to|(than|as|like) before|(was|were) better|we lost|previous|original',
  ],
  iMeant: ['i (meant|mean|dont mean)|misunderst\\w+|misread|(not|isnt) what|i was (talking|asking|referring)'],
  iSaid: [
    `(i|we) ${gap(1)}(said|told|asked|wanted|agreed|expected)`,
    'i (didnt|did not|never) (ask|say|want|mean)|supposed to',
  ],
  iThought: ['i thought|didnt (we|i|you)'],
  iTried: ['i (just )?(tried|tested|ran|checked|reran|refreshed|restarted|rebuilt)'],
  iDislike: [`(dont|do not) ${gap(1)}(like|want|think (thats|this|it|you))`],
  youMissed: [
    `(you|youve|youre) ${gap(2)}` +
      '(missed|forgot\\w*|broken?|didnt|havent|shouldnt|should have|left|skipped|ignored|keep|overwrote|not)',
  ],
  youDid: [
    '(you|youve) (just |also |only |have )?(\\w{2,}[^e ]ed|did|made|wrote|put|said|gave|set)',
    'your (last |latest )?(change|fix|edit|commit|code|solution)s?',
  ],
  whyYou: ['why (did|are|do|would|have|didnt|dont|wont) you|why \\w+ing'],
  whyIt: ['why (is|does|are|isnt|doesnt) (it|this|that|there|the)'],
  revert: [
    'revert\\w*|undo|roll ?back|restore',
    `(put|change|bring|add|go|switch) ${gap(2)}back`,
    `remove ${gap(4)}again`,
  ],
  opensNo: ['^(\\S+ , )?(no|nope|nah|not)'],
  opensNoBut: [`^(no|nope) ${gap(4)}(should\\w*|not|mean\\w*|dont|want)`],
  opensBut: [`${OPENING}but`],
  opensWait: [`${OPENING}(wait|stop|hold on)`],
  hesitates: ['^(hm+|erm+|um+|uh+|huh|oops)|unfortunately|sadly'],
  butNot: [`but ${gap(6)}(${NOT}|still|only|${BAD})`],
  should: ['(it|this|that|they) should'],
  shouldNot: ['should not|shouldnt'],
  contrast: [', not|instead|rather than'],
  doubts: ['are you sure|really \\?|not (so )?(sure|convinced)|doubts?|s[kc]eptical|worried'],
  vents: [
    'ugh+|ar+g+h+|gah|sigh|seriously|come on|annoying|frustrat\\w+|ridiculous|(tired|sick) of|fed up|in circles',
    '(second|third|fourth|fifth|last|many) times?',
  ],
  swears: ['wtf|ffs|fml|damn\\w*|fuck\\w*|shit\\w*'],
  bad: [BAD],
  not: [NOT],
  supposes: ['if|when|whether|make sure|ensure|in case|would'],
  requests: [
    `${OPENING}(can|could|lets?|please|add|create|implement|write|do|does|is|are|what|how|should|check|review|fix|` +
      'commit|update|make|run)',
  ],
  agrees: ['^(yes|yeah|yep|great|good|perfect|thanks|nice|cool)'],
  concedes: [
    'my (bad|mistake|fault)|i was wrong|i (messed|forgot)|never mind|(it|that) works|works now|(is|thats) fine',
  ],
  asks: ['\\?'],
};

export const CUES: [name: string, pattern: RegExp][] = Object.entries(PHRASES).map(([name, phrases]) => [
  name,
  new RegExp(`(?<!\\S)(${phrases.join('|')})(?!\\S)`),
]);
