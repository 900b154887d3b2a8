import { inert, quote } from '../../../text/note-text.ts';
import { sentencesOf } from '../../../text/passages.ts';
import { episodeKey } from '../keys.ts';
import { breachesOf } from '../rules/breach.ts';
import type { Detector } from '../scene.ts';

const QUOTED = { breach: 140, limit: 300 };

/** A call does what the user said, in this session, not to do. */
export const ignoredLimit: Detector = ({ event, session }) => {
  if ((event.type !== 'tool' && event.type !== 'before-tool') || session.limits.standing.length === 0) return undefined;
  if (event.call.isError && !event.call.failed) return undefined;
  const breachOf = breachesOf(event.call, { branch: () => undefined, ranSinceEdit: () => [] });
  for (const { text, tsMs, constraints } of session.limits.standing) {
    const breach = constraints
      .filter(({ kind }) => kind !== 'check-first')
      .map(breachOf)
      .find(Boolean);
    if (!breach) continue;
    return {
      cause: 'decision_conflict',
      key: episodeKey('limit', text, tsMs),
      text: `${inert(breach, QUOTED.breach)}. Earlier in this session the user said: ${quote(text, QUOTED.limit)} Keep to that, and tell them of anything already done against it.`,
      evidence: [breach, `said: ${text}`],
      sinceTsMs: tsMs,
    };
  }
  return undefined;
};

const GO_UNATTENDED =
  /\b(?:do not|don'?t|never|no need to) (?:stop|pause|ask|wait)(?: to ask| me)?(?: (?:until|between|after|for (?:my )?(?:confirmation|approval|permission))\b|[.,!]|$)|\bwithout (?:stopping|pausing|asking)(?: me| for \w+)?(?:[.,!]|$)|\bkeep going until\b/i;
const ASKS_TO_GO_ON =
  /\b(?:shall I|should I|want me to|like me to|ready to) (?:continue|proceed|keep going|go on|move on)\b(?!.*\bor\b).*\?\W*$/i;

/** The reply stops to ask for leave to go on, which the request had given. */
export const needlessStop: Detector = ({ event, session: { turn } }) => {
  if (event.type !== 'stop' || event.agentId !== undefined || turn.calls === 0) return undefined;
  const question = ASKS_TO_GO_ON.exec(event.assistantText.trim().split('\n').at(-1) ?? '')?.[0];
  const said = question && sentencesOf(turn.request?.text ?? '').find((sentence) => GO_UNATTENDED.test(sentence));
  if (!said) return undefined;
  const facts = `The reply asks ${quote(question, QUOTED.breach)}, but the user said: ${quote(said, QUOTED.limit)}`;
  return {
    cause: 'decision_conflict',
    key: episodeKey('stopped', said, turn.seq),
    text: `${facts} Go on, unless something needs their decision.`,
    evidence: [facts],
    sinceTsMs: turn.tsMs,
  };
};
