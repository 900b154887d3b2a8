import type { FailureMode } from '../../../protocol/evaluation.ts';
import type { Cause } from '../../../protocol/verdict.ts';
import { CARRIED, episodeKey, subjectOf } from '../keys.ts';
import { callText, errorText } from '../phrases.ts';
import type { Detector } from '../scene.ts';
import type { SessionState } from '../state/session.ts';
import { type Turn, wasTold } from '../state/turn.ts';
import { ignoredIn } from './ignored-files.ts';
import { loopSubject } from './loop.ts';
import { hintsFor } from './missing-paths.ts';
import { spiralIn } from './retry-spiral.ts';

/** The failure modes worth raising, each with the causes whose notes tell of it. */
const RAISED: Partial<Record<FailureMode, { opening: string; causes: [Cause, ...Cause[]] }>> = {
  retry_spiral: { opening: 'The last turn ended stuck.', causes: ['retry_spiral', 'loop'] },
  false_progress: { opening: 'The last turn ended on a claim that was not borne out.', causes: ['false_progress'] },
  drift: { opening: 'The last turn ended off track.', causes: ['drift'] },
};

/** The last of some turns, with those before it that ended the same way on the same task. */
function episodeOf(turns: Turn[]): Turn[] {
  const mode = turns.at(-1)?.ending?.failureMode;
  // Each false claim is a new one.
  if (mode === 'false_progress') return turns.slice(-1);
  return turns.slice(turns.findLastIndex((turn, at) => !turn.continues || turns[at - 1]?.ending?.failureMode !== mode));
}

/** The key of the note that would have told of a signal in its own turn. A new task has cleared that turn's counts. */
function keyOf(signal: string, turn: Turn, session: SessionState): string {
  const error = session.turns
    .flatMap(({ checks }) => checks.flatMap(({ failures }) => failures))
    .findLast(({ message }) => signal.includes(`: ${errorText(message)}.`));
  if (turn.ending?.failureMode === 'false_progress')
    return error ? episodeKey('claim', error.signature) : episodeKey('untested', '');
  if (turn.ending?.failureMode === 'drift') {
    const [, missing] = /do not exist: `(.+?)`/.exec(signal) ?? [];
    return missing ? episodeKey('missing', missing) : episodeKey('ignored', ignoredIn(turn).join());
  }
  const { step } = session;
  if (step && signal.startsWith(`${callText(step.call)} has run`)) return episodeKey('loop', loopSubject(step));
  const spirals = session.agent().fixes.struggles.map(spiralIn);
  const spiral = spirals.find((finding) => finding?.evidence[0] === signal);
  return spiral?.key ?? episodeKey('spiral', error?.signature ?? signal);
}

/** The last turn ended in a failure mode, and the agent was not told. */
export const carryOver: Detector = ({ event, live, session, files, capsuleOfTurn }) => {
  const previous = session.turns.at(-2);
  if (event.type !== 'prompt' || session.turn.seq !== event.seq || !previous?.ending) return undefined;
  const { failureMode = 'none', failureSignals: [signal] = [], key } = previous.ending;
  const raised = RAISED[failureMode];
  if (!raised || !signal) return undefined;
  const knows = (turn: Turn, at: number): boolean =>
    (at > 0 && turn.reminded) || raised.causes.some((cause) => wasTold(turn, cause, live));
  if (episodeOf(session.turns.slice(0, -1)).some(knows)) return undefined;
  const hints = failureMode === 'drift' ? hintsFor(previous.misses, previous.opened, files) : [];
  return {
    cause: raised.causes[0],
    key: `${CARRIED}${subjectOf(keyOf(signal, previous, session))}#${previous.seq}`,
    text: `${raised.opening} ${signal}${hints.length > 0 ? ` ${hints.join('; ')}.` : ''}`,
    evidence: [signal],
    sinceTsMs: previous.ending.signalsSinceTsMs,
    capsuleIds: [capsuleOfTurn(key)],
  };
};
