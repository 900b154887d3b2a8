import type { FailureMode } from '../../protocol/evaluation.ts';
import type { Cause } from '../../protocol/verdict.ts';
import { CARRIED, episodeKey } from '../keys.ts';
import type { Detector } from '../scene.ts';
import { wasTold } from '../state/turn.ts';

/** The failure modes worth raising, each with the causes whose notes tell of it. */
const RAISED: Partial<Record<FailureMode, { opening: string; causes: [Cause, ...Cause[]] }>> = {
  retry_spiral: { opening: 'The last turn ended stuck.', causes: ['retry_spiral', 'loop'] },
  false_progress: { opening: 'The last turn ended on a claim that was not borne out.', causes: ['false_progress'] },
  drift: { opening: 'The last turn ended off track.', causes: ['drift'] },
};

/** The last turn ended in a failure mode, and the agent was not told. */
export const carryOver: Detector = ({ event, live, session, capsuleOfTurn }) => {
  const previous = session.turns.at(-2);
  if (event.type !== 'prompt' || session.turn.seq !== event.seq || !previous?.ending) return undefined;
  const { failureMode = 'none', failureSignals: [signal] = [], key } = previous.ending;
  const raised = RAISED[failureMode];
  if (!raised || !signal || raised.causes.some((cause) => wasTold(previous, cause, live))) return undefined;
  return {
    cause: raised.causes[0],
    key: episodeKey(CARRIED, signal, previous.seq),
    text: `${raised.opening} ${signal}`,
    evidence: [signal],
    capsuleIds: [capsuleOfTurn(key)],
  };
};
