// What kind of statement a sentence is. Each pattern runs on one sentence, whose length is bounded.
import type { Sentence } from './sentences.ts';

/** One case-blind pattern from several alternatives. */
export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'i');
}

/** Courtesies and interjections in front of what a sentence says. */
const OPENER =
  /^(?:(?:ok(?:ay)?|oh|ah|hmm+|well|so|sure|fine|yes|yeah|yep|no|nope|right|alright|great|good|perfect|excellent|cool|nice|thanks|thank you|done|all done|agreed|understood|got it|noted|exactly|actually|wait|sorry|hi|hey|hello|btw|of course|(?:good|great|nice) (?:catch|point|question|idea|call|news)|you(?:'re| are) (?:absolutely |exactly )?(?:right|correct|welcome)|I see|on second thoughts?|scratch that|I(?:'ve)? changed my mind|change of plans?)(?:\s*[,.!:;—–]+\s*|\s+-\s+|$)|(?:ok(?:ay)?|and|also|so|actually|yeah|please) (?!far|that))+/i;

export function withoutOpener(sentence: string): string {
  return sentence.replace(OPENER, '');
}

export const QUESTION = anyOf(
  /[?？]["')\s]*$/,
  /^(?:should|shall|can|could|would|does|did|is|are|do) (?:we|i|you|it|this|that|there)\b/,
  /^(?:why|how|what|which|where) (?:do|does|did|is|are|was|should|would|can|about|if)\b/,
);

/** The agent saying what it is about to do. */
export const NARRATION = anyOf(
  /\blet me\b(?! know)/,
  /^(?:(?:now|first|next|then|finally),? )?(?:let's|I'll|I will|I'm going to|I (?:also |still )?need to|I should|I want to) (?:also |now |first |just |quickly )?(?:check|look|read|see|start|begin|run|re-?run|verify|examine|search|find|explore|investigate|review|help|test|try|take|analy[sz]e|understand|confirm|inspect|open|debug)\b/,
  /\b(?:I'll|I will) use (?:(?:it|that|this|them)\b|[^,;]{1,60} to (?:check|look|read|see|search|find|explore|inspect|verify|run)\b)/,
  /^now (?:I|let's|update|add|apply|fix|run|remove|create|reply|for|the)\b/,
  /^(?:I (?:can |now )?(?:see|understand|have)|I found|found) (?:the (?:issue|problem|bug|(?:full|complete) picture)|it|what's happening)\W*$/,
  /^no response requested|^API error|^(?:checking|looking|running|reading)\b[^,]*$/,
);

export const GUESS = anyOf(
  /\b(?:maybe|perhaps|probably|possibly|presumably|might|likely|unclear|not sure|unsure|no idea|I (?:think|guess|suspect|wonder|believe|assume|feel)|my (?:guess|hunch|hypothesis)|seems?|appears? to|may (?:be|have|need|want)|could(?!n't| not))\b/,
  /\b(?:haven't|have not|not yet|yet to|need to|hasn't been) (?:decided?|chosen|choose)\b|\bundecided\b/,
);

export const OFFER = anyOf(
  /\b(?:(?:I|we|you|that|this|it) would|would (?:you|be|work)|(?:I|we|you)'d|if you|you (?:can|may)|we can|I can|want me to|shall I|should I|let me know|feel free|happy to)\b/,
  /\b(?:recommend\w*|suggest\w*|propos\w+|consider(?:ing)?|alternatively|(?:one|another|an) (?:option|approach|alternative|possibility|idea))\b/,
  /^(?:if|suppose|option \w\b|either)\b/,
);

/** Headings and lead-ins under which nothing has been decided. */
export const UNDECIDED_SECTION =
  /\b(?:options?|alternatives?|suggest\w*|recommend\w*|propos\w+|ideas?|possib\w+|potential|could|would|might|consider\w*|optional|pros|cons|questions?|hypothes\w+|approach(?:es| [A-D1-4]))\b/i;

export const NEXT_SECTION =
  /^(?:(?:suggested |recommended |the )?next steps?|what's (?:left|next)|to-?dos?|follow-?ups?|still to do|left to do|remaining(?: (?:work|tasks?|steps?|items?))?|outstanding|open items?)\b[\w ]{0,12}:?$/i;

export const SUCCESS_CLAIM = anyOf(
  /\b(?:tests?|checks?|specs?|builds?|lint(?:er|ing)?|suite|everything|CI)\b[^.]{0,30}\b(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)|successful(?:ly)?|clean|works)\b/,
  /\b(?:is|are) (?:now )?(?:fixed|resolved|working)\b|\bworks now\b|\bnow works\b/,
);

export const REASON =
  /(?:[,;—–]| -)?\s*\b(?:because(?: of)?|(?<!\bbeen [^,;]{1,40})since(?! (?:\d|then|(?:the )?last|yesterday))|due to|given that|so that|in order to|to (?:avoid|prevent|keep|ensure))\b|, (?:as|so(?= (?:we|I|you|(?!it )\w+ (?:don't|doesn't|can't|won't|never))\b)|which (?:avoids|keeps|means|lets|makes|prevents|needs|gives|cuts|saves))\b/i;

export const CAUSE = anyOf(
  /\b(?:root cause|caused by|the culprit)\b/,
  /\bthe (?:real |actual |main |underlying )?(?:issue|problem|bug|cause|reason|error|failure)(?: here)?(?: (?:is|was)\b(?! (?:clear|now|fixed|resolved))|:)/,
);

/** A sentence that gives the reason for the one before it. */
export const EXPLANATION = anyOf(
  /^(?:(?:the )?(?:main |key |only )?reason(?:ing)?|rationale|why)\b|^(?:that|this) way\b|^otherwise\b|^because\b/,
  /^(?:this|that|it|they)(?: also)? (?:avoids?|prevents?|keeps?|ensures?|means|makes?|lets?|allows?|gives?|needs? no|removes?|eliminates?|improves?|reduces?|saves?|handles?|supports?|has|(?:is|are) (?:\w+er|more|less|much))\b|^it's (?:\w+er|more|less|much)\b/,
);

export const CONTRAST = /\b(?:instead of|rather than|in favou?r of)\b/i;

/** Whether a sentence states something as so: not a question, a guess, an offer or a word on the way. */
export function isStatement({ text, under }: Sentence): boolean {
  // A reason may hedge ("because Redis could lose data") without making the choice a guess.
  const claim = withoutOpener(text).split(REASON)[0] || text;
  if (QUESTION.test(withoutOpener(text)) || [GUESS, OFFER, NARRATION].some((cue) => cue.test(claim))) return false;
  return !UNDECIDED_SECTION.test(under) && !NEXT_SECTION.test(under);
}
