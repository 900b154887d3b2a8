import type { CoachScore } from '../../protocol/evaluation.ts';
import { isProseFile } from '../../session/change.ts';
import { filesIn } from './earlier-turns.ts';
import type { SessionState } from './state/session.ts';
import type { Turn } from './state/turn.ts';

/** A request with this many words of topic says enough to act on. */
const CLEAR_WORDS = 12;
/** Sessions this long, in turns or in calls, have usually been compacted more than once. */
const STALE = { turns: 50, calls: 600 };
/** A turn that edits up to this many files is focused, and one that edits the larger number is not at all. */
const FOCUS = { files: 4, lost: 20 };
/** The multiple of the recent turns' cost at which acceleration is full. */
const FULL_GROWTH = 4;
const RECENT_TURNS = 3;

const unit = (value: number): number => Math.min(Math.max(value, 0), 1);

function clarity({ request, peak }: Turn): number {
  if (!request) return 0;
  const concrete = request.symbols.size > 0 ? 1 : 0;
  return unit(
    0.6 * unit(request.topic.size / CLEAR_WORDS) + 0.4 * concrete - 0.3 * peak.channels.instructionStaticness,
  );
}

function verificationRigour(turn: Turn, { checks }: SessionState): number {
  if (filesIn(turn).every(isProseFile)) return 1;
  const last = turn.checks.findLast(({ kind }) => kind !== 'run') ?? turn.checks.at(-1);
  if (!last) return 0;
  if (checks.untested.length > 0) return 0.4;
  return last.passed ? 1 : 0.7;
}

function decisionProgress(turn: Turn): number {
  const { semanticStall, logicChurn, repetition, noveltyCollapse } = turn.peak.channels;
  const produced = filesIn(turn).length > 0 || turn.checks.at(-1)?.passed ? 1 : 0.6;
  return produced * (1 - (2 * semanticStall + logicChurn + Math.max(repetition, noveltyCollapse)) / 4);
}

/** By tokens where the client reports them, and otherwise by calls. */
function costAcceleration(turn: Turn, earlier: Turn[]): number {
  const costOf = ({ ending, calls }: Turn): number => (turn.ending?.tokens ? (ending?.tokens ?? 0) : calls);
  const costs = earlier.slice(-RECENT_TURNS).map(costOf).filter(Boolean);
  if (costs.length === 0) return 0;
  return unit((costOf(turn) / Math.max(...costs) - 1) / (FULL_GROWTH - 1));
}

/** How well a turn was asked for and carried out. Higher is better, except for `costAcceleration`. */
export function coachScores(turn: Turn, session: SessionState): Record<CoachScore, number> {
  return {
    clarity: clarity(turn),
    contextFreshness: 1 - unit(Math.max(session.turnCount / STALE.turns, session.agent().calls / STALE.calls)),
    verificationRigour: verificationRigour(turn, session),
    decisionProgress: decisionProgress(turn),
    scopeDiscipline: 1 - unit((filesIn(turn).length - FOCUS.files) / (FOCUS.lost - FOCUS.files)),
    costAcceleration: costAcceleration(turn, session.turns.slice(0, session.turns.indexOf(turn))),
  };
}
