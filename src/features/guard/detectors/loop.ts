import type { Failure } from '../../../protocol/tool-call.ts';
import type { Finding } from '../../../protocol/verdict.ts';
import { changesAnything, type Step } from '../../../session/step.ts';
import { guessFailure } from '../../../tools/failures.ts';
import { episodeKey } from '../keys.ts';
import { callText, errorText } from '../phrases.ts';
import { isPolling, waits } from '../polling.ts';
import { asksTheSame, resultOf, soughtBy } from '../same-call.ts';
import type { Detector } from '../scene.ts';
import type { Agent, SessionState } from '../state/session.ts';
import { roundIn } from './cycle.ts';

/** A second try can be a fair check for a fluke; a third is not. */
const REPEATS = 3;
/**
 * A call that works is often needed again later, a search is fairly narrowed down, and a check or a silent
 * command may be for something else each time. Those take more repeats, and spread out they take other signs of trouble too.
 */
const WORKING_REPEATS = 5;

/** The calls like the last one since anything last changed, and how many other calls came between them. */
function repeatsOf(last: Step, window: Step[]): { repeats: Step[]; between: number } {
  const isRepeat = (step: Step): boolean => resultOf(step) === resultOf(last) && asksTheSame(last, step);
  const isFresh = (step: Step): boolean =>
    waits(step) || (step.fingerprint === last.fingerprint ? !isRepeat(step) : changesAnything(step));
  const stretch = window.slice(window.findLastIndex(isFresh) + 1);
  const repeats = stretch.filter(isRepeat);
  const from = stretch.indexOf(repeats.at(-REPEATS) ?? last);
  return { repeats, between: stretch.length - from - REPEATS };
}

/** A server that is busy or not yet up is fairly asked again. */
const mayPass = ({ check, output = '' }: Step['call']): boolean =>
  (check?.kind ?? 'run') === 'run' &&
  /timed? ?out|rate limit|overloaded|temporar|try again|\b(?:429|50[234])\b/i.test(output);

function errorOf({ call }: Step): Failure | undefined {
  return call.failed ? (call.check?.failures[0] ?? guessFailure((call.output ?? '').split('\n'))) : undefined;
}

/** What a loop on this call is about, in any session. */
export function loopSubject(step: Step): string {
  return errorOf(step)?.signature ?? soughtBy(step) ?? step.fingerprint;
}

/** The same call, or nearly, keeps getting the same result while nothing changes. */
export function loopIn(agent: Agent, session: SessionState, agentId?: string): Finding | undefined {
  const last = agent.window.at(-1);
  if (!last?.fingerprint || last.missing) return undefined;
  const { call } = last;
  // What worked is fair to do again when the user asks again.
  const window = call.failed
    ? agent.window
    : agent.window.filter(({ seq }) => seq > session.turn.seq || !session.turn.prompted);
  // Another agent of the session may have changed the code in between.
  const { repeats, between } = repeatsOf(
    last,
    window.filter(({ seq }) => seq >= session.checks.lastEdit),
  );
  if (repeats.length < REPEATS || isPolling(last, session.turn.request)) return undefined;
  const exact = repeats.every(({ fingerprint }) => fingerprint === last.fingerprint);
  // A failing command is fairly run again in another way, to see another part of its output.
  const showsNothingNew =
    exact || call.kind === 'edit' || repeats.every((step) => step.call.outputHash === call.outputHash);
  const isPlain =
    call.outputChars > 0 && (call.failed ? showsNothingNew && !mayPass(call) : exact && between === 0 && !call.check);
  if (!isPlain && repeats.length < WORKING_REPEATS) return undefined;
  if (!call.failed && between > 0 && (agent.reading.state === 'stable' || roundIn(window))) return undefined;

  const error = errorOf(last);
  const outcome = error
    ? `failed the same way each time: ${errorText(error.message)}`
    : 'gave the same result each time';
  const isOtherEdit = call.kind === 'edit' && !exact;
  const facts = isOtherEdit
    ? `${repeats.length} calls of ${callText(call)}, with other texts, ${outcome}`
    : `${callText(call)} has run ${repeats.length} times${exact ? '' : ', with small variations,'} and ${outcome}`;
  const advice = isOtherEdit
    ? 'Read the file as it is now before editing it again.'
    : 'Nothing was changed in between, so running it again is unlikely to show anything new.';
  return {
    cause: 'loop',
    key: episodeKey('loop', loopSubject(last), session.taskSeq, agentId),
    text: `${facts}. ${advice}`,
    evidence: [`${facts}.`],
    sinceTsMs: repeats[0]?.tsMs,
  };
}

export const loop: Detector = ({ event, agent, session }) =>
  event.type === 'tool' && agent.window.at(-1)?.seq === event.seq ? loopIn(agent, session, event.agentId) : undefined;
