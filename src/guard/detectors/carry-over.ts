import type { FailureMode } from '../../protocol/evaluation.ts';
import type { Cause } from '../../protocol/verdict.ts';
import { CARRIED, episodeKey } from '../keys.ts';
import type { Detector } from '../scene.ts';
import { type Turn, wasTold } from '../state/turn.ts';
import { hintsFor } from './missing-paths.ts';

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
    key: episodeKey(CARRIED, signal, previous.seq),
    text: `${raised.opening} ${signal}${hints.length > 0 ? ` ${hints.join('; ')}.` : ''}`,
    evidence: [signal],
    capsuleIds: [capsuleOfTurn(key)],
  };
};
