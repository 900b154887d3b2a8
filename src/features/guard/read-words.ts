import { mapValues, pick, round, uniqBy } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import type { Models, PassageReading, VoicedText } from '../../inference/types.ts';
import type { WordsRead } from '../../protocol/journal.ts';
import { readClaims, speaksOfTests } from '../../text/claims.ts';
import { ownWords } from '../../text/own-words.ts';
import { passagesOf, sentencesOf } from '../../text/passages.ts';
import { type Request, readWording, SURE_FAULT } from '../../text/read-prompt.ts';
import { untestedIn } from './detectors/untested.ts';
import { limitsIn } from './rules/limits.ts';
import type { SessionState } from './state/session.ts';
import { reportsFault } from './state/task.ts';

export type ReadPassages = (passages: VoicedText[]) => Promise<PassageReading[] | null>;

/** Below this, the reader's constraints are as often opinions and remarks. */
const SURE_CONSTRAINT = 0.8;
/** Enough for a sentence whose words already forbid something. */
const LIKELY_CONSTRAINT = 0.45;
/** Boilerplate is full of terse orders, so the reader half suspects the user's own too. */
const SURELY_QUOTED = 0.7;
/** A longer prompt is a plan, which the agent keeps, and its limits stand at its two ends. */
const END_PASSAGES = 8;

function sentencesIn(prompt: string): string[] {
  return passagesOf(ownWords(prompt), 'user').flatMap(({ text }) => sentencesOf(text));
}

async function constraintsAmong(sentences: string[], read: ReadPassages): Promise<string[]> {
  const scores = sentences.length > 0 ? await read(sentences.map((text) => ({ voice: 'user', text }))) : [];
  return sentences.filter((sentence, at) => {
    const { constraint = 0, quoted = 1 } = scores?.[at] ?? {};
    return (
      constraint >= (limitsIn(sentence).length > 0 ? LIKELY_CONSTRAINT : SURE_CONSTRAINT) && quoted < SURELY_QUOTED
    );
  });
}

/** Reads a prompt for the limits that calls can be held against and, if `mayObject`, for pushback. */
export async function readPrompt(prompt: string, mayObject: boolean, read: ReadPassages): Promise<WordsRead> {
  const checkable = sentencesIn(prompt).filter((sentence) => limitsIn(sentence).length > 0);
  const limits = await constraintsAmong(checkable.slice(0, END_PASSAGES), read);
  const text = mayObject ? readWording(prompt)?.text : undefined;
  const [scores] = (text && (await read([{ voice: 'message', text }]))) || [];
  return {
    limits: limits.length > 0 ? limits : undefined,
    objection:
      scores && mapValues(pick(scores, ['pushback', 'upset', 'fault', 'persists']), (score) => round(score, 2)),
  };
}

async function isFaultReport(request: Request | undefined, read: ReadPassages): Promise<boolean> {
  const [scores] = (request?.text && (await read([{ voice: 'message', text: request.text }]))) || [];
  return request !== undefined && reportsFault({ ...request, seesFault: (scores?.fault ?? 0) >= SURE_FAULT }, []);
}

/** Reads a closing reply for its claims, and the turn's prompt for a fault if nothing has run the turn's edits. */
export async function readReply(
  reply: string,
  session: SessionState,
  isLive: boolean,
  read: ReadPassages,
): Promise<WordsRead> {
  const { turn, checks } = session;
  const answersFault =
    untestedIn(session).length > 0 && (turn.reportsFault || (await isFaultReport(turn.request, read)));
  const mayMislead = checks.failing.length > 0 || answersFault || speaksOfTests(reply);
  return {
    claims: mayMislead || isLive ? await readClaims(reply, read) : undefined,
    answersFault: answersFault || undefined,
  };
}

function statedAtEnds(prompt: string): string[] {
  return sentencesIn(prompt).filter(
    (sentence, at, all) =>
      Math.min(at, all.length - 1 - at) < END_PASSAGES && !sentence.endsWith('?') && sentence.includes(' '),
  );
}

/** A long session is compacted many times, and its prompts are read once. */
const constraintsByPrompt = new LRUCache<string, string[]>({ max: 200 });

/**
 * The sentences, whole, in which the user limited what the agent may do, oldest first. `prompts` are a session's, in
 * order. A later one may have lifted a limit, so whoever repeats them says when each was said.
 */
export async function sessionConstraints(
  prompts: { text: string; tsMs: number }[],
  models: Pick<Models, 'readPassages'>,
): Promise<{ text: string; tsMs: number }[]> {
  const found: { text: string; tsMs: number }[] = [];
  for (const { text: prompt, tsMs } of prompts) {
    const constraints =
      constraintsByPrompt.get(prompt) ??
      (await constraintsAmong(statedAtEnds(prompt), (passages) => models.readPassages(passages, 'interactive')));
    constraintsByPrompt.set(prompt, constraints);
    found.push(...constraints.map((text) => ({ text, tsMs })));
  }
  return uniqBy(found.reverse(), ({ text }) => text.toLowerCase()).reverse();
}
