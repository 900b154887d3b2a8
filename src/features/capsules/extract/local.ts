import { clip, oneLine } from '../../../base/text.ts';
import type { Extract } from '../../../protocol/capsule.ts';
import type { TurnAssessment } from '../../../protocol/evaluation.ts';
import type { RecordedTurn, ToolOutcome } from '../../../protocol/journal.ts';
import { humanText } from '../../../text/human-text.ts';
import { NOTE_MARK } from '../../../text/note-text.ts';
import { ownWords } from '../../../text/own-words.ts';
import { sealQuotations, unseal } from '../../../text/quotations.ts';
import { agentsVoice, usersVoice } from '../../../text/speaker.ts';
import { findSymbols, mergeSymbols } from '../../../text/symbols.ts';
import { termsOf } from '../../../text/terms.ts';
import { categoryOf } from './category.ts';
import { choiceOf, reportOf } from './conclusion.ts';
import { CAUSE, SUCCESS_CLAIM } from './cues.ts';
import { agreementOf, goalOf, offerTakenUp } from './intent.ts';
import { labelledConclusion } from './labelled.ts';
import { nextStepsIn } from './next-steps.ts';
import { describeFailure, failingChecks } from './outcomes.ts';
import { type Sentence, sentencesOf } from './sentences.ts';

/** Two fields and a date fit in one note. */
export const FIELD_LIMIT = 280;
export const LIST_LIMIT = 5;
/** Requests and conclusions stand at the two ends of a message. */
const READ_LIMIT = 24_000;

type Said = Pick<RecordedTurn, 'userText' | 'assistantText'> & Partial<RecordedTurn>;

/** Sentences, but for those in which the agent repeats one of Waymark's notes. */
function read(text: string): Sentence[] {
  const sentences = sentencesOf(clip(text, READ_LIMIT));
  const echoes = new Set(
    sentences.filter((sentence) => unseal(sentence.text).includes(NOTE_MARK)).map(({ line }) => line),
  );
  return sentences.filter(({ line }) => !echoes.has(line));
}

/** The guard's judgement or, where it had none, a claim of success that the turn's own checks deny. */
function assessment(turn: Said, reply: Sentence[], failing: ToolOutcome[]): TurnAssessment {
  const { failureMode = 'none', failureSignals = [] } = turn;
  const closing = reply.slice(-LIST_LIMIT).map(({ text }) => text);
  const claims = closing.some((text) => SUCCESS_CLAIM.test(text));
  const admits = closing.some((text) =>
    /\b(?:fail\w*|errors?|unrelated|pre-existing|except|not|should|once)\b|n't\b/i.test(text),
  );
  if (failureMode !== 'none' || failing.length === 0 || !claims || admits) return { failureMode, failureSignals };
  return { failureMode: 'false_progress', failureSignals: [...failureSignals, ...failing.map(describeFailure)] };
}

function field(text: string): string {
  return oneLine(unseal(text), FIELD_LIMIT);
}

export function tidyList(texts: string[]): string[] {
  return [...new Set(texts.map(field))].filter(Boolean).slice(0, LIST_LIMIT);
}

/** `previousReply` is what the agent said last in the session, which a bare "yes" answers. */
export function extractLocally(turn: Said, previousReply = ''): Extract {
  const { touchedPaths = [] } = turn;
  const typed = humanText(clip(turn.userText, READ_LIMIT));
  const prompt = read(ownWords(sealQuotations(typed)));
  const answer = clip(turn.assistantText, READ_LIMIT);
  const ownAnswer = agentsVoice(answer);
  const reply = read(ownAnswer);
  const failing = failingChecks([turn]);

  const offer = agentsVoice(clip(previousReply, READ_LIMIT));
  const agreement = agreementOf(typed, offer, read);
  const intent = agreement?.goal ?? `${offerTakenUp(typed, offer, read) ?? ''} ${goalOf(prompt) || typed}`.trim();
  const work = { asked: termsOf(unseal(intent)), edited: touchedPaths.length > 0, checksFail: failing.length > 0 };
  const asked = agreement ? { prompt: [], own: [] } : { prompt, own: read(usersVoice(typed)) };
  const choice = labelledConclusion(ownAnswer) ?? choiceOf(asked, reply, work, agreement?.choice);
  const conclusion = choice ?? reportOf(reply, work);
  const foundCause = CAUSE.test(conclusion.rationale) || CAUSE.test(conclusion.decision);
  const category = categoryOf(intent, touchedPaths, foundCause);
  const userSymbols = findSymbols(typed);

  return {
    category: choice && category !== 'fix' ? 'decision' : category,
    intent: field(intent),
    decision: field(conclusion.decision),
    decidedBy: conclusion.decidedBy,
    rationale: field(conclusion.rationale),
    rejected: tidyList(conclusion.rejected),
    nextSteps: tidyList([...failing.map(describeFailure), ...nextStepsIn(reply)]),
    questions: [],
    symbols: mergeSymbols(touchedPaths, userSymbols, findSymbols(answer)),
    userSymbols,
    ...assessment(turn, reply, failing),
    extractionMode: 'none',
  };
}
