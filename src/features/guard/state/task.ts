import type { Failure } from '../../../protocol/tool-call.ts';
import type { Request } from '../../../text/read-prompt.ts';
import { likeness, shared, topicWords } from '../../../text/words.ts';
import { isCrash } from '../../../tools/signature.ts';
import { lastRun, type Struggle } from './fix-tracker.ts';

/** A prompt with this many of an error's words is about that error. */
const ERROR_WORDS = 3;
/** A prompt this much like the last one asks for the same thing. */
const SAME_TASK = 0.4;
/** A longer prompt is a plan or a review, which speaks of faults without having met them. */
const REPORT_WORDS = 120;
const GOES_ON =
  /^\W*(?:(?:ok(?:ay)?|yes|yeah|please|sure|now)\W+)*(?:$|y\b|yes\b|ok(?:ay)?\W*$|continue|go (?:on|ahead)|keep (?:going|trying)|carry on|proceed|retry|again|try (?:again|another|something|that|it|once)|(?:fix|run|do) (?:it|that|this|them)\b)/i;

/** Whether a prompt says that the program went wrong as it ran, which no build or linter can show to be over. */
export function reportsFault({ seesFault, wordCount }: Request, pasted: Failure[]): boolean {
  return wordCount <= REPORT_WORDS && (seesFault || pasted.some(isCrash));
}

/** Whether a prompt goes on with the task at hand, or starts a new one. */
export function continuesTask(request: Request, previous: Request | undefined, struggles: Struggle[]): boolean {
  if (request.complains || request.frustrated || GOES_ON.test(request.text)) return true;
  if (previous && (previous.text === request.text || likeness(previous.topic, request.topic) >= SAME_TASK)) return true;
  const errors = struggles.flatMap((struggle) => lastRun(struggle).check.failures);
  return errors.some(({ message }) => shared(topicWords(message), request.topic).length >= ERROR_WORDS);
}
