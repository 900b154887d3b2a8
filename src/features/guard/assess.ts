import { plural } from '../../base/text.ts';
import type { FailureMode, TurnAssessment, TurnEvaluation } from '../../protocol/evaluation.ts';
import type { Finding } from '../../protocol/verdict.ts';
import { coachScores } from './coach.ts';
import { earliest } from './controller.ts';
import { falseClaim } from './detectors/false-progress.ts';
import { describeIgnored, ignoredIn } from './detectors/ignored-files.ts';
import { loopIn } from './detectors/loop.ts';
import { describeMisses, recentMisses } from './detectors/missing-paths.ts';
import { spiralIn } from './detectors/retry-spiral.ts';
import { filesIn } from './earlier-turns.ts';
import { lastRun } from './state/fix-tracker.ts';
import type { SessionState } from './state/session.ts';
import type { Turn } from './state/turn.ts';

type Trouble = [FailureMode, Pick<Finding, 'evidence' | 'sinceTsMs'>];

/** A turn ended in drift if one of this many last calls still used a path that is not there. */
const CLOSING_CALLS = 3;

const NOTED: Trouble[] = [
  ['decision_conflict', { evidence: ['The work went against an earlier decision.'] }],
  ['unbounded_horizon', { evidence: ['A small request grew into edits across many files.'] }],
  ['rediscovery', { evidence: ['The request reopened something already decided.'] }],
];

const FLAGS: [string, (evaluation: Pick<TurnEvaluation, 'channels' | 'coach'>) => boolean][] = [
  ['retry_loop', ({ channels }) => Math.max(channels.repetition, channels.semanticStall) > 0.7],
  ['high_churn', ({ channels }) => channels.logicChurn > 0.7],
  ['hallucination_risk', ({ channels }) => channels.pathHallucination > 0.5],
  ['instruction_drift', ({ channels }) => channels.alignmentDebt > 0.5],
  ['needs_clarification', ({ coach }) => coach.clarity < 0.15],
  ['session_heavy', ({ coach }) => coach.contextFreshness < 0.4],
  ['unverified', ({ coach }) => coach.verificationRigour < 0.25],
  ['scope_shift', ({ coach }) => coach.scopeDiscipline < 0.35],
  ['cost_spike', ({ coach }) => coach.costAcceleration > 0.5],
];

/** What is still wrong as the session's latest turn ends, worst first. */
function standingTroubles(turn: Turn, session: SessionState): Trouble[] {
  const agent = session.agent();
  const closing = agent.window.slice(-CLOSING_CALLS).filter(({ seq }) => seq >= turn.seq);
  const spirals = agent.fixes.struggles.filter((struggle) => lastRun(struggle).seq >= turn.seq).map(spiralIn);
  const misses = closing.some(({ missing }) => missing) ? recentMisses(agent.window, turn.request) : [];
  const ignored = turn.noted.has('drift') ? ignoredIn(turn) : [];
  const claim = turn.ending?.interrupted ? undefined : falseClaim(turn.claims ?? [], session);
  const candidates: [FailureMode, Trouble[1] | undefined][] = [
    ['false_progress', claim],
    ['retry_spiral', spirals.find(Boolean)],
    ['retry_spiral', closing.length > 0 ? loopIn(agent, session) : undefined],
    ['drift', misses[0] && { evidence: [describeMisses(misses)], sinceTsMs: misses[0].tsMs }],
    ['drift', ignored.length > 0 ? describeIgnored(turn, ignored) : undefined],
  ];
  return candidates.filter((trouble): trouble is Trouble => trouble[1] !== undefined);
}

function outcomeHint(turn: Turn, isStuck: boolean): TurnEvaluation['outcomeHint'] {
  const checks = turn.checks.filter(({ kind }) => kind !== 'run');
  const last = checks.at(-1);
  const first = checks.find(({ command }) => command === last?.command);
  if (last && first && last.failureCount > first.failureCount) return 'regressed';
  if (isStuck) return 'stalled';
  if (!last || !first) return filesIn(turn).length > 0 && !turn.ending?.interrupted ? 'progressed' : 'unclear';
  if (last.passed || last.failureCount < first.failureCount) return 'progressed';
  return last === first ? 'unclear' : 'stalled';
}

function rounded<Name extends string>(scores: Record<Name, number>): Record<Name, number> {
  const entries = Object.entries<number>(scores).map(([name, value]) => [name, Math.round(value * 100) / 100]);
  return Object.fromEntries(entries) as Record<Name, number>;
}

function evidenceOf(turn: Turn): string[] {
  const failed = turn.checks.filter(({ passed }) => !passed).length;
  const last = turn.checks.at(-1);
  return [
    `${plural(turn.calls, 'call')}, ${plural(filesIn(turn).length, 'file')} edited`,
    ...(last
      ? [`${failed} of ${plural(turn.checks.length, 'check')} failed; the last ${last.passed ? 'passed' : 'failed'}`]
      : []),
    ...(turn.request?.complains ? ['the request pushed back on earlier work'] : []),
    ...[...turn.noted.keys()].filter((cause) => cause !== 'brief').map((cause) => `note: ${cause}`),
  ];
}

/** Judges a turn that has ended. Only the latest can be judged afresh, since the state has moved on from the others. */
export function assessTurn(turn: Turn, session: SessionState): TurnAssessment {
  const troubles = [
    ...(turn === session.turn ? standingTroubles(turn, session) : []),
    ...NOTED.filter(([mode]) => mode !== 'none' && turn.noted.has(mode)),
  ];
  const failureMode = troubles[0]?.[0] ?? 'none';
  const channels = rounded(turn.peak.channels);
  const coach = rounded(coachScores(turn, session));
  return {
    failureMode,
    failureSignals: troubles.flatMap(([, { evidence }]) => evidence.slice(0, 1)),
    signalsSinceTsMs: troubles.length > 0 ? (earliest(troubles.map(([, finding]) => finding)) ?? turn.tsMs) : undefined,
    evaluation: {
      channels,
      ...rounded({ intensity: turn.peak.intensity }),
      state: turn.peak.state,
      coach,
      flags: FLAGS.filter(([, applies]) => applies({ channels, coach })).map(([flag]) => flag),
      outcomeHint: outcomeHint(turn, ['retry_spiral', 'false_progress', 'drift'].includes(failureMode)),
      evidence: evidenceOf(turn),
    },
  };
}
