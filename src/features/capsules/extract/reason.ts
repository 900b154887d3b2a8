import { sharedCount, termsOf } from '../../../text/terms.ts';
import { CAUSE, EXPLANATION, GUESS, NARRATION, QUESTION, REASON, SUCCESS_CLAIM, withoutOpener } from './cues.ts';
import { ANNOUNCEMENT } from './next-steps.ts';
import { reportsChange } from './report.ts';
import { capitalised, completed, type Sentence, wordCount } from './sentences.ts';

const CAUSE_SECTION = /^(?:(?:the )?(?:root cause|problem|issue|bug)|why)\W*$/i;
/** "The issue is clear" and the like name no cause. */
const SHORTEST_CAUSE_WORDS = 6;
/** A reason comes straight after what it explains, or one sentence later. */
const REASON_REACH = 2;

const REASON_FIRST =
  /^(?:because|since(?! \d| then| last| yesterday)|given that) (?!of\b)([^,]{8,200}), ((?:I|we|let's|use)\b.*)/i;
const REASON_THEN_CHOICE =
  /^(.{8,200}?), so ((?:I|we)(?:'ll| will|'m| am|'re|'ve)? (?:us(?:ed?|ing)|go(?:ing)? with|went with|switch\w*|chose|picked|mov\w+|replac\w+|dropp?\w*) .*)/;
/** Words that weigh an option. */
const MERIT =
  /\b(?:can't|cannot|doesn't|don't|won't|lacks?|too \w+|would|overkill|deprecated|rejected|already|simpler|faster|slower|cheaper|safer|easier|smaller|lighter)\b/i;

const ACTION = /^(?:please|also|then|now|don't|do not|let's|I'll|I will|we'll|add|use|make|set|keep|update|remove)\b/i;

/** A statement parted into what it claims and the reason that it gives, if any. */
export function splitReason(text: string): { claim: string; reason?: string } {
  const [, fronted, rest] = REASON_FIRST.exec(text) ?? REASON_THEN_CHOICE.exec(text) ?? [];
  if (rest) return { claim: capitalised(rest), reason: `${fronted}.` };
  const at = text.search(REASON);
  const reason = text.slice(at).replace(/^[\s,;—–-]+(?:(?:because(?! of\b)|since|as|given that):? )?/i, '');
  if (at <= 0 || wordCount(reason) < 2) return { claim: text };
  const claim = text.slice(0, at);
  const isCutShort = claim.lastIndexOf('(') > claim.lastIndexOf(')') || /\b(?:but|and|is|was)$/.test(claim);
  return { claim: isCutShort ? text : `${claim}.`, reason };
}

function isFirm({ text }: Sentence): boolean {
  return !GUESS.test(text) && !QUESTION.test(text) && !NARRATION.test(text) && !/^if\b/i.test(text);
}

/**
 * The reason that a message gives for one of its sentences, elsewhere than in it. A long turn meets many problems on
 * the way, so a cause counts only if it shares words with the sentence or the request.
 */
export function reasonAround(sentence: Sentence, message: Sentence[], asked: Set<string>): string | undefined {
  const at = message.indexOf(sentence);
  const following = message.slice(at + 1, at + 1 + REASON_REACH);
  const explanation = following.find((next) => EXPLANATION.test(next.text) && isFirm(next));
  if (explanation) return completed(message, explanation);
  if (CAUSE.test(sentence.text)) return undefined;

  const subject = new Set([...asked, ...termsOf(sentence.text)]);
  const bearing = (cause: Sentence): number =>
    sharedCount(termsOf(cause.text), subject) + (Math.abs(message.indexOf(cause) - at) <= REASON_REACH ? 2 : 0);
  const [cause] = message
    .filter((other) => other !== sentence && (CAUSE.test(other.text) || CAUSE_SECTION.test(other.under)))
    .filter((other) => wordCount(other.text) >= SHORTEST_CAUSE_WORDS && isFirm(other) && bearing(other) >= 2)
    .sort((one, other) => bearing(other) - bearing(one));
  return cause && withoutOpener(completed(message, cause));
}

/** People often give no "because": the sentence after a choice weighs it or speaks of one of its `options`. */
export function reasonImplied(sentence: Sentence, message: Sentence[], options: Set<string>): string | undefined {
  const next = message[message.indexOf(sentence) + 1];
  if (next?.line !== sentence.line || !isFirm(next)) return undefined;
  const { text } = next;
  if ([ANNOUNCEMENT, SUCCESS_CLAIM, ACTION].some((cue) => cue.test(text)) || reportsChange(text)) return undefined;
  const opening = termsOf(text.split(' ', 2).join(' '));
  return MERIT.test(text) || /^(?:it|they)\b/i.test(text) || sharedCount(opening, options) > 0 ? text : undefined;
}
