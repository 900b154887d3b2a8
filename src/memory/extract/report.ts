import { sharedCount, termsOf } from '../terms.ts';
import { anyOf, CAUSE, CONTRAST, isStatement, NARRATION, SUCCESS_CLAIM, withoutOpener } from './cues.ts';
import { type Sentence, wordCount } from './sentences.ts';

const CHANGE_VERBS =
  /(?:add|adjust|bump|chang|clean|configur|consolidat|convert|correct|creat|delet|disabl|document|dropp|enabl|extract|fix|implement|improv|increas|install|introduc|lower|merg|migrat|mov|pinn|rais|reduc|refactor|remov|renam|reorgani[sz]|replac|resolv|restor|revert|simplifi|stor|switch|updat|upgrad|us|wir|wrapp)ed|built|made|rewrote|rewritten|wrote|written|set|split|kept/;
const DID = new RegExp(
  `^(?:(?:I|we)(?:'ve| have)? (?:also |now |just |successfully )?)?(?:${CHANGE_VERBS.source})\\b`,
  'i',
);
const RESULT = anyOf(
  /^(?:the )?(?:fix|solution|change)(?: (?:is|was)\b|:)/,
  /\bnow (?:\w+s|use|have|show|\w+ly \w+)\b|\b(?:is|are) now\b|\bno longer\b|^now (?:when|both|all|it|each|every)\b/,
  new RegExp(`\\b(?:has|have) been (?:\\w+ly )?(?:${CHANGE_VERBS.source})\\b`),
);
const SUMMARY_SECTION =
  /\b(?:summary|fix(?:ed)?|solution|chang(?:es|ed)|result|decisions?|conclusion|answer|verdict)\b/i;
const CHATTER = anyOf(
  /^here(?:'s| is| are) (?:a |the |my )?(?:\w+ )?(?:summary|what|overview|breakdown)\b|^summary\b/,
  /\bhere(?:'s| is) (?:what|how|why)\b|^found (?:a few|some|several) /,
  /^(?:I apologi[sz]e|sorry|glad|hope|thanks|you(?:'re| are) (?:absolutely )?right)\b/,
);
const INTENTION =
  /^(?:(?:now|first|next|then),? )?(?:I'll|I will|I (?:also )?(?:need to|should)|we (?:need to|should)|let's)\b/i;

/** What a sentence gains or loses as the one to remember. */
const WEIGHT = {
  change: 3,
  changeWithoutEdits: 1.2,
  cause: 2,
  passedOver: 1,
  perSharedTerm: 0.6,
  perWord: 0.12,
  underSummary: 0.7,
  inFinalReply: 1,
  comesFirst: 1.5,
  inList: -1.2,
  routine: -2,
  leansOnAnother: -1,
};
/** Past these, more shared terms or more words make a sentence no better. */
const ENOUGH_TERMS = 3;
const ENOUGH_WORDS = 12;

export interface Work {
  /** The terms of the request, which the sentence that answers it tends to share. */
  asked: Set<string>;
  edited: boolean;
  checksFail: boolean;
}

export function reportsChange(text: string): boolean {
  return DID.test(text) || RESULT.test(text);
}

/** Whether a report of work names what was passed over, which makes it a choice. */
export function passesOver(text: string): boolean {
  const said = text.replace(/\([^()]*\)/g, '');
  return reportsChange(said) && (CONTRAST.test(said) || /\breplaced .* with\b/i.test(said));
}

function merit({ inList, under }: Sentence, text: string, { asked, edited }: Work): number {
  let score = Math.min(sharedCount(termsOf(text), asked), ENOUGH_TERMS) * WEIGHT.perSharedTerm;
  score += Math.min(wordCount(text), ENOUGH_WORDS) * WEIGHT.perWord;
  if (reportsChange(text)) score += edited ? WEIGHT.change : WEIGHT.changeWithoutEdits;
  else if (CAUSE.test(text)) score += WEIGHT.cause;
  if (passesOver(text)) score += WEIGHT.passedOver;
  if (SUMMARY_SECTION.test(under)) score += WEIGHT.underSummary;
  if (inList) score += WEIGHT.inList;
  if ((SUCCESS_CLAIM.test(text) && !DID.test(text)) || /\bcommitted\b/i.test(text)) score += WEIGHT.routine;
  if (/^(?:this|that|it|they|these|but|then)\b/i.test(text)) score += WEIGHT.leansOnAnother;
  return score;
}

/** The sentence that best says what was done or found. */
export function reportIn(reply: Sentence[], work: Work): Sentence | undefined {
  const finalReply = reply.findLastIndex(({ text }) => NARRATION.test(text)) + 1;
  let best: { sentence: Sentence; score: number } | undefined;
  for (const [index, sentence] of reply.entries()) {
    const text = withoutOpener(sentence.text);
    if (wordCount(text) < 2 || CHATTER.test(text) || INTENTION.test(text) || !isStatement(sentence)) continue;
    if (work.checksFail && SUCCESS_CLAIM.test(text) && !DID.test(text)) continue;
    // The final reply opens with its answer, and details follow.
    const place = index < finalReply ? 0 : WEIGHT.inFinalReply + WEIGHT.comesFirst / Math.sqrt(1 + index - finalReply);
    const introducesCode = text.endsWith(':') && !reply[index + 1]?.inList;
    const score = merit(sentence, text, work) + place + (introducesCode ? WEIGHT.leansOnAnother : 0);
    if (!best || score > best.score) best = { sentence, score };
  }
  return best?.sentence;
}
