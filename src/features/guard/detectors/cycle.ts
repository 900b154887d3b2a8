import { changeOf, undoes } from '../../../session/change.ts';
import type { Step } from '../../../session/step.ts';
import { episodeKey } from '../keys.ts';
import { callText } from '../phrases.ts';
import { isPolling } from '../polling.ts';
import type { Detector } from '../scene.ts';

/** Longer rounds than these are a procedure and not a twitch. */
const PERIODS = [2, 3, 4, 5];
/** A second round can be a fair check of the first. */
const ROUNDS = 3;

const isSame = (a: Step, b: Step | undefined): boolean =>
  a.fingerprint !== '' && a.fingerprint === b?.fingerprint && a.call.outputHash === b.call.outputHash;

export function roundIn(window: Step[]): Step[] | undefined {
  const period = PERIODS.find((length) => {
    const stretch = window.slice(-length * ROUNDS);
    return stretch.length === length * ROUNDS && stretch.slice(length).every((step, at) => isSame(step, stretch[at]));
  });
  return period === undefined ? undefined : window.slice(-period);
}

/** A few calls go round and round with the same results. */
export const cycle: Detector = ({ event, agent, session }) => {
  if (event.type !== 'tool' || agent.window.at(-1)?.seq !== event.seq) return undefined;
  const round = roundIn(agent.window);
  const prints = [...new Set(round?.map(({ fingerprint }) => fingerprint))].sort();
  if (!round || prints.length < 2 || round.some((step) => isPolling(step, session.turn.request))) return undefined;
  // An edit and its reverse are told as such, by another detector.
  const changes = round.flatMap((step) => changeOf(step) ?? []);
  if (changes.some((change) => changes.some((other) => undoes(change, other)))) return undefined;
  const facts = `The same ${round.length} calls have gone round ${ROUNDS} times with the same results: ${round.map(({ call }) => callText(call)).join(', ')}`;
  return {
    cause: 'loop',
    key: episodeKey('cycle', prints.join(), session.taskSeq, event.agentId),
    text: `${facts}. Another round will show nothing new.`,
    evidence: [facts],
    sinceTsMs: round[0]?.tsMs,
  };
};
