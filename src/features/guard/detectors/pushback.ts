import { inert } from '../../../text/note-text.ts';
import type { Request } from '../../../text/read-prompt.ts';
import { shared, topicWords } from '../../../text/words.ts';
import { filesIn, isAttempt, recount, symbolsIn } from '../earlier-turns.ts';
import { episodeKey } from '../keys.ts';
import type { Detector } from '../scene.ts';
import type { Turn } from '../state/turn.ts';

/** One shared word is chance, unless there is little else in the message. */
const SHARED_WORDS = 2;
/** A message with no more words of topic than this leans on the last one for its subject. */
const FEW_WORDS = 4;
/** Calm corrections are how work normally goes, so without "still" or "again" it takes a third. */
const CALM_CORRECTIONS = 3;

/** A longer message is mostly description or pasted text, in which shared words and "still" prove little. */
const BRIEF_WORDS = 40;

/** Any request may use these, whatever its topic. */
const ACTIONS = topicWords('add remove change update create delete move put show revert check');

function isAbout(request: Request, turn: Turn): boolean {
  if (shared(request.symbols, symbolsIn(turn)).length > 0) return true;
  const common = shared(request.topic, turn.request?.topic ?? new Set()).filter((word) => !ACTIONS.has(word));
  return common.length >= (request.topic.size <= FEW_WORDS ? 1 : Math.max(SHARED_WORDS, request.topic.size / 5));
}

const objects = ({ request }: Turn): boolean => request?.complains === true || request?.frustrated === true;

/** A bare "still broken" has no subject of its own: it is about the turn before it. */
function followsOn(request: Request | undefined, turn: Turn): boolean {
  if (!request?.complains) return false;
  return (request.symbols.size === 0 && (request.persists || request.topic.size <= 1)) || isAbout(request, turn);
}

/** The earlier turns on a request's topic, oldest first. */
function thread(request: Request, earlier: Turn[]): Turn[] {
  const turns: Turn[] = [];
  for (const [at, turn] of [...earlier.entries()].reverse()) {
    const next = earlier[at + 1];
    const adjoins = next !== undefined && next === turns[0];
    const follower = next ? next.request : request;
    const sameFiles = adjoins && request.frustrated && shared(filesIn(turn), new Set(filesIn(next))).length > 0;
    if (isAbout(request, turn) || sameFiles || ((adjoins || !next) && followsOn(follower, turn))) turns.unshift(turn);
  }
  // A bare "go ahead" is where the work for the turn before it was done.
  const approves = (turn: Turn, at: number): boolean =>
    (turn.request?.topic.size ?? 0) <= 1 && turns.includes(earlier[at - 1] as Turn);
  return earlier.filter((turn, at) => turns.includes(turn) || approves(turn, at));
}

/** The user keeps pushing back on one topic, or comes back frustrated to files or symbols already worked on. */
export const pushback: Detector = (scene) => {
  const { event, session } = scene;
  const { request, seq } = session.turn;
  if (event.type !== 'prompt' || seq !== event.seq || !request || !objects(session.turn)) return undefined;
  // A prompt that was cut short before anything was done is often sent again.
  const answered = session.turns.slice(0, -1).filter((turn) => !turn.ending?.interrupted || filesIn(turn).length > 0);
  const turns = thread(request, answered);
  const [first] = turns;
  const corrected = turns.filter(objects);
  const attempted = turns.filter((turn) => isAttempt(turn, session));
  const named = shared(request.symbols, new Set(attempted.flatMap((turn) => [...symbolsIn(turn)])));

  const wasTried = attempted.length > 1 || (request.persists && attempted.some((turn) => isAbout(request, turn)));
  const returns = request.frustrated && (named.length > 0 || (request.complains && wasTried));
  const insists = request.persists || request.frustrated || request.topic.size <= FEW_WORDS;
  const isBrief = request.wordCount <= BRIEF_WORDS;
  const repeats = request.complains && (insists || isBrief) && corrected.length + 1 >= (insists ? 2 : CALM_CORRECTIONS);
  const outlasts = request.persists && isBrief && attempted.length > 1 && named.length > 0;
  if (!first || !(returns || repeats || outlasts)) return undefined;

  const { text, evidence, capsuleIds } = recount(attempted, corrected, scene);
  const subject = named[0] ? inert(named[0], 40) : 'this';
  const opening = repeats
    ? `The user has pushed back on ${subject} ${corrected.length + 1} times.`
    : `The user is back on ${subject}, and it is still not right.`;
  const cause = request.frustrated ? 'frustration' : 'spec';
  return {
    cause,
    key: episodeKey(cause, first.request?.text ?? '', first.seq),
    text: `${opening} ${text} Before trying again, say what they want and why this missed it.`,
    evidence,
    capsuleIds,
  };
};
