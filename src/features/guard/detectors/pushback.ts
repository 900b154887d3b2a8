import { isProseFile } from '../../../session/change.ts';
import type { Request } from '../../../text/read-prompt.ts';
import { shared, topicWords } from '../../../text/words.ts';
import { filesIn, isAttempt, recount, symbolsIn } from '../earlier-turns.ts';
import { episodeKey } from '../keys.ts';
import type { Detector } from '../scene.ts';
import type { SessionState } from '../state/session.ts';
import type { Turn } from '../state/turn.ts';
import { unrunBefore } from './untested.ts';

/** One shared word is chance, unless there is little else in the message. */
const SHARED_WORDS = 2;
/** A message with no more words of topic than this leans on the last one for its subject. */
const FEW_WORDS = 4;
/** A longer objection shares words with the last one whatever its matter. */
const SHORT_OBJECTION = 30;
/** Any request may use these, whatever its topic. */
const ACTIONS = topicWords('add remove change update create delete move put show revert check');

function wordsInCommon(request: Request, turn: Turn): number {
  return shared(request.topic, turn.request?.topic ?? new Set()).filter((word) => !ACTIONS.has(word)).length;
}

function isAbout(request: Request, turn: Turn): boolean {
  if (shared(request.symbols, symbolsIn(turn)).length > 0) return true;
  const common = wordsInCommon(request, turn);
  return common >= (request.topic.size <= FEW_WORDS ? 1 : Math.max(SHARED_WORDS, request.topic.size / 5));
}

/** A bare "still broken" has no subject of its own: it is about the turn before it. */
function isBare({ symbols, topic }: Request): boolean {
  return symbols.size === 0 && topic.size <= FEW_WORDS;
}

/** An attempt, with the turn that asked for it. They differ when the user first had to say "go ahead". */
interface Round {
  asked: Turn;
  attempt: Turn;
}

function roundsOf(turns: Turn[], session: SessionState): Round[] {
  return turns.flatMap((attempt, at) => {
    if (!isAttempt(attempt, session)) return [];
    const before = turns[at - 1];
    const approves = !attempt.request?.complains && (attempt.request?.topic.size ?? 0) <= 1;
    return { asked: approves && before && !isAttempt(before, session) ? before : attempt, attempt };
  });
}

/** The reader alone takes many a question or new wish for pushback, so it has to be sure or have another sign. */
function rejects({ request, reportsFault }: Turn): boolean {
  return Boolean(request?.insists || (request?.complains && (reportsFault || request.frustrated)));
}

function repastes(turn: Turn, { pasted }: Turn): boolean {
  return turn.pasted.some(({ signature }) => pasted.some((error) => error.signature === signature));
}

function speaksOf(turn: Turn, { asked, attempt }: Round): boolean {
  const { request } = turn;
  return request !== undefined && (isBare(request) || isAbout(request, asked) || isAbout(request, attempt));
}

/** Whether a prompt says that what was asked for or complained of is still so. Any other objection is a new matter. */
function insistsOn(turn: Turn, { asked }: Round): boolean {
  const { request } = turn;
  if (!request || repastes(turn, asked) || request.persists) return true;
  if (request.pastes && asked.request?.pastes && shared(request.symbols, asked.request.symbols).length > 0) return true;
  const isQuestion = /[?？]\W*$/.test(request.text) && !request.frustrated;
  if (isQuestion || request.pastes || request.wordCount > SHORT_OBJECTION) return false;
  return isBare(request) || wordsInCommon(request, asked) >= Math.max(1, request.topic.size / 4);
}

function sharesFiles(one: Round, other: Round | undefined): boolean {
  return other !== undefined && shared(filesIn(one.attempt), new Set(filesIn(other.attempt))).length > 0;
}

/** The latest rounds that the user turned down one after the other, on one matter. `turn` turns down the last. */
function rejectedRounds(turn: Turn, rounds: Round[]): Round[] {
  const isTurnedDown = (round: Round, at: number): boolean => {
    const next = rounds[at + 1];
    const verdict = next?.asked ?? turn;
    if (repastes(verdict, round.asked)) return true;
    if (!rejects(verdict)) return false;
    return speaksOf(verdict, round) || sharesFiles(round, next ?? (turn.reportsFault ? rounds[at - 1] : undefined));
  };
  return rounds.slice(rounds.findLastIndex((round, at) => !isTurnedDown(round, at)) + 1);
}

/** The user turns down a second attempt in a row, or comes back frustrated to what was already worked on. */
export const pushback: Detector = (scene) => {
  const { event, session } = scene;
  const { turn } = session;
  const { request } = turn;
  if (event.type !== 'prompt' || turn.seq !== event.seq || !request) return undefined;
  // A prompt that was cut short before anything was done is often sent again.
  const answered = session.turns.slice(0, -1).filter((past) => !past.ending?.interrupted || filesIn(past).length > 0);
  const rounds = roundsOf(answered, session);
  const last = rounds.at(-1);
  // Prose is revised remark by remark, and nothing about it is stuck.
  if (!last || (filesIn(last.attempt).length > 0 && filesIn(last.attempt).every(isProseFile))) return undefined;

  // One correction is how work normally goes. It is a spiral when the attempt made for it is turned down too.
  const rejected = last.attempt === answered.at(-1) && insistsOn(turn, last) ? rejectedRounds(turn, rounds) : [];
  const repeats = rejected.length > Number(!rejected.some(({ asked }) => rejects(asked)));
  const returns =
    request.enraged && request.complains && (request.persists || turn.reportsFault || request.paths.length > 0);
  const told = repeats ? rejected : returns ? rounds.filter((round) => speaksOf(turn, round)) : [];
  const [first] = told;
  if (!first) return undefined;

  const attempted = told.map(({ attempt }) => attempt);
  const corrected = told.map(({ asked }) => asked).filter(rejects);
  const { text, evidence, capsuleIds } = recount(attempted, corrected, scene);
  const opening = repeats
    ? `The user has objected ${Math.max(corrected.length, told.length - 1) + 1} times in a row.`
    : 'The user is back on earlier work, and it is still not right.';
  const advice =
    turn.reportsFault && unrunBefore(session).length > 0
      ? 'The last change was never run here: reproduce the fault before changing more.'
      : 'Before trying again, say what they want and why this missed it.';
  const cause = request.frustrated ? 'frustration' : 'spec';
  return {
    cause,
    key: episodeKey(cause, first.asked.request?.text ?? '', first.asked.seq),
    text: `${opening} ${text} ${advice}`,
    evidence,
    capsuleIds,
  };
};
