import { toAttempt } from '../../../session/change.ts';
import { episodeKey } from '../keys.ts';
import { code, latest } from '../phrases.ts';
import type { Detector } from '../scene.ts';

/** Each round takes minutes, so it is told one attempt sooner than a spiral on the agent's own checks. */
const ATTEMPTS = 2;
const TRIED_LIMIT = 300;

/** One step of CI has outlived two pushed fixes. */
export const ciSpiral: Detector = ({ event, agent }) => {
  const struggle = event.type === 'tool' ? agent.ci.failed : undefined;
  if (!struggle || struggle.attempts.length < ATTEMPTS) return undefined;
  const { step, since, attempts } = struggle;
  const tried = attempts.map((changes) => toAttempt(changes).summary);
  const facts = `In CI, ${code(step)} has failed again after each of ${attempts.length} pushes. Tried: ${latest(tried, TRIED_LIMIT)}.`;
  return {
    cause: 'retry_spiral',
    key: episodeKey('ci', step, since),
    text: `${facts} Run that step here as CI does, before pushing another change.`,
    evidence: [facts],
    sinceTsMs: attempts[0]?.[0]?.tsMs,
  };
};
