import { sharedCount, termsOf } from '../../../text/terms.ts';
import { anyOf, CAUSE, CONTRAST, isStatement, NARRATION, SUCCESS_CLAIM, withoutOpener } from './cues.ts';
import { ANNOUNCEMENT } from './next-steps.ts';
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
  /\bhere(?:'s| is) (?:what|how|why)\b/,
  /^(?:good|great|nice|fair|interesting) (?:catch|idea|question|point|observation|enough)s?\b.{0,20}$|^found (?:a few|some|several) /,
  /^(?:the )?(?:issue|problem|bug) is (?:clear|here|(?:on|in|at) (?:line|`?\S+\W*$))/,
  /^(?:that's|this is|here's) (?:an?|the|my) (?:\w+ )?(?:solution|idea|point|question|approach|answer|picture|take)\W*$|\bI want to\b/,
  /^(?:fair enough|makes sense|good call)\W*$/,
  /^(?:I apologi[sz]e|sorry|glad|hope|thanks|you(?:'re| are) (?:absolutely )?right)\b/,
);
const INTENTION =
  /^(?:(?:now|first|next|then),? )?(?:I'll|I will|I (?:also )?(?:need to|should)|we (?:need to|should)|let's)\b/i;

const COMMITTED = /\bcommitted\b|\bcommit\b.{0,20}\bcreated\b/i;
const FINISHED = /^(?:all )?(?:done|fixed|perfect|great|excellent)\b[.!,]/i;
const LISTS_CHANGES = new RegExp(`\\b(?:summary|changes|what I did|${CHANGE_VERBS.source})\\b`, 'i');
const SUMS_UP = /^(?:bottom line|in short|in summary|short answer|verdict|(?:my )?conclusion|tl;?dr)\b(?!:$)/i;
const ASIDE = /^(?:also|note\b|by the way|everything else|next time|I (?:also|notice)|I've also)/i;

/** What a sentence gains or loses as the one to remember. */
const WEIGHT = {
  change: 3,
  cause: 2,
  passedOver: 1,
  yesOrNo: 1.5,
  sumsUp: 4,
  afterDone: 1.5,
  perSharedTerm: 0.5,
  perWord: 0.12,
  underSummary: 0.7,
  inFinalReply: 1,
  opensSummary: 1.5,
  opensAnswer: 3.5,
  inList: -1.2,
  routine: -2,
  thin: -1.5,
  aside: -2,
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
  return reportsChange(said) && (CONTRAST.test(said) || /\breplaced (?:\S+ ){1,3}with\b/i.test(said));
}

/** A sentence, with what its surroundings say of it. */
interface Candidate extends Omit<Sentence, 'line'> {
  /** Without the courtesy in front. */
  bare: string;
  listFollows: boolean;
  followsDone: boolean;
}

/** In a turn that edited files: how well a sentence sums up the change. */
function asSummary({ text, bare, inList, listFollows, followsDone }: Candidate): number {
  const changes = reportsChange(bare) || COMMITTED.test(bare) || (listFollows && LISTS_CHANGES.test(bare));
  let score = changes ? WEIGHT.change : Number(CAUSE.test(bare)) * WEIGHT.cause;
  if (!inList && passesOver(bare)) score += WEIGHT.passedOver;
  if (followsDone || FINISHED.test(text)) score += WEIGHT.afterDone;
  return COMMITTED.test(bare) ? score + WEIGHT.routine : score;
}

/** In a turn that edited none: how well a sentence answers. */
function asAnswer({ text, bare }: Candidate): number {
  if (SUMS_UP.test(bare)) return WEIGHT.sumsUp;
  if (CAUSE.test(bare) || DID.test(bare)) return WEIGHT.cause;
  return /^(?:yes|no)\b/i.test(text) ? WEIGHT.yesOrNo : 0;
}

function inAnyTurn({ text, bare, inList, under, listFollows }: Candidate, asked: Set<string>): number {
  const terms = termsOf(bare);
  let score = Math.min(sharedCount(terms, asked), ENOUGH_TERMS) * WEIGHT.perSharedTerm;
  score += (listFollows ? ENOUGH_WORDS : Math.min(wordCount(bare), ENOUGH_WORDS)) * WEIGHT.perWord;
  if (terms.size < ENOUGH_TERMS && !listFollows) score += WEIGHT.thin;
  // It introduces code or a table, or announces the next edit.
  if (bare.endsWith(':') && !listFollows) score += WEIGHT.thin;
  if (SUMMARY_SECTION.test(under)) score += WEIGHT.underSummary;
  if (inList) score += WEIGHT.inList;
  if (SUCCESS_CLAIM.test(bare) && !DID.test(bare)) score += WEIGHT.routine;
  if (ASIDE.test(text)) score += WEIGHT.aside;
  if (/^(?:this|that|it|they|these|but|then)\b/i.test(bare)) score += WEIGHT.leansOnAnother;
  return score;
}

function candidateAt(reply: Sentence[], { text, under, inList }: Sentence, index: number): Candidate {
  const before = reply[index - 1]?.text ?? '';
  return {
    text,
    under,
    inList,
    bare: withoutOpener(text),
    listFollows: text.endsWith(':') && reply[index + 1]?.inList === true,
    followsDone: FINISHED.test(before) && withoutOpener(before) === '',
  };
}

/** The sentence that best says what was done or found. */
export function reportIn(reply: Sentence[], { asked, edited, checksFail }: Work): Sentence | undefined {
  const finalReply = reply.findLastIndex(({ text }) => NARRATION.test(text)) + 1;
  let best: { sentence: Sentence; score: number } | undefined;
  let rank = 0;
  for (const [index, sentence] of reply.entries()) {
    const candidate = candidateAt(reply, sentence, index);
    const { bare, listFollows } = candidate;
    const isChatter = CHATTER.test(bare) && !(edited && listFollows);
    if (wordCount(bare) < 2 || isChatter || INTENTION.test(bare) || ANNOUNCEMENT.test(bare) || !isStatement(sentence))
      continue;
    if (checksFail && SUCCESS_CLAIM.test(bare) && !DID.test(bare)) continue;
    let score = inAnyTurn(candidate, asked) + (edited ? asSummary(candidate) : asAnswer(candidate));
    // The final reply opens with its point, and details follow.
    if (index >= finalReply)
      score += WEIGHT.inFinalReply + (edited ? WEIGHT.opensSummary : WEIGHT.opensAnswer) / ++rank;
    if (!best || score > best.score) best = { sentence, score };
  }
  return best?.sentence;
}
