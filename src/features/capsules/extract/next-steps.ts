import { anyOf, GUESS, NARRATION, NEXT_SECTION, QUESTION, withoutOpener } from './cues.ts';
import { capitalised, completed, type Sentence, wordCount } from './sentences.ts';

/** Words that only announce the step, and are left out of it. */
export const ANNOUNCEMENT = anyOf(
  /^(?:the )?next steps?(?: (?:is|are|will be)(?: to)?|:) /,
  /^(?:next(?: up| time| session)?|to-?do|follow-?up|remaining|what's left|still to do|left to do|tomorrow)(?:[,:]| -) (?:(?:we|I|you)(?:'ll| will| need to| should) )?/,
  /^next,? (?:we|I|you)(?:'ll| will| need to| should) /,
  /^(?:we|you|I)(?:'ll| will)? still (?:need|have) to /,
  /^(?:after that|afterwards|later|as a follow-?up),? (?:we|you)(?:'ll| will)? (?:need to|should|have to) /,
  /^(?:a|the|one) (?:follow-?up|remaining (?:step|task|work)) (?:is|will be|would be) to /,
  /^(?:I|we)(?:'ll| will) (?=.* next\.?$)/,
  /^you(?:'ll| will) (?:also )?(?:need|have|want) to /,
  /^(?:what(?:'s| is) left|what remains|all that remains) is to /,
);
const UNFINISHED =
  /\b(?:still needs?|remains? to be|(?:is|are) not (?:yet )?(?:implemented|done|wired up) yet|not yet (?:implemented|done|tested)|haven't (?:yet )?(?:\w+ ){1,5}yet|in a follow-up)\b/i;

/** What a message leaves to do. Steps announced on the way to the final reply were taken in the turn. */
export function nextStepsIn(message: Sentence[]): string[] {
  const lastNarration = message.findLastIndex(({ text }) => NARRATION.test(text) && !ANNOUNCEMENT.test(text));
  const steps: string[] = [];
  for (const [index, sentence] of message.entries()) {
    const text = withoutOpener(completed(message, sentence));
    if (index <= lastNarration || wordCount(text) < 2 || QUESTION.test(text) || GUESS.test(text)) continue;
    const startsLine = message[index - 1]?.line !== sentence.line;
    if (NEXT_SECTION.test(sentence.text)) continue;
    if (ANNOUNCEMENT.test(text)) steps.push(capitalised(text.replace(ANNOUNCEMENT, '').replace(/ next(?=\.?$)/, '')));
    else if (UNFINISHED.test(text)) steps.push(text);
    else if (
      NEXT_SECTION.test(sentence.under) &&
      startsLine &&
      (sentence.inList || message[index - 1]?.under !== sentence.under)
    )
      steps.push(text);
  }
  return steps;
}
