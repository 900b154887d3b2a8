import { sumBy } from 'es-toolkit';
import type { CoachScore } from '../../protocol/evaluation.ts';
import type { PastTurn } from '../../session/replay.ts';
import { SMALLEST_SAMPLE } from '../history/rate.ts';
import type { CoachTrend } from './api.ts';

/** A session's coach scores, summed over its turns. */
export interface CoachTotals {
  turns: number;
  sums: Record<CoachScore, number>;
}

const ADVICE: Record<CoachScore, string> = {
  clarity: 'Name the file or symbol in the request, and say how you will know that it is done.',
  contextFreshness: 'Start a new session when the task changes; the brief carries the decisions over.',
  verificationRigour: 'Put the test command in your agent instructions, and ask for it to be run after the last edit.',
  decisionProgress: 'After two failed fixes, ask for the cause and the evidence for it before another edit.',
  scopeDiscipline: 'Ask for one change at a time, and say which files are out of bounds.',
  costAcceleration: 'Compact or restart long sessions, and have wide searches done by a sub-agent.',
};
const SCORES = Object.keys(ADVICE) as CoachScore[];

/** Means of a few dozen turns differ by this much through chance alone. */
const NOTICEABLE = 0.1;
/** On the worse half of the scale, a score is worth advice even when it is steady. */
const WEAK = 0.5;

export function coachTotals(turns: PastTurn[]): CoachTotals {
  const scored = turns.flatMap(({ record }) => record?.evaluation?.coach ?? []);
  const sums = Object.fromEntries(SCORES.map((score) => [score, sumBy(scored, (coach) => coach[score])]));
  return { turns: scored.length, sums: sums as CoachTotals['sums'] };
}

const turnsIn = (sessions: CoachTotals[]): number => sumBy(sessions, ({ turns }) => turns);

function trendOf(score: CoachScore, older: CoachTotals[], newer: CoachTotals[]): CoachTrend {
  const mean = (half: CoachTotals[]): number => sumBy(half, ({ sums }) => sums[score]) / turnsIn(half);
  // Cost acceleration is the one score of which less is better.
  const merit = (half: CoachTotals[]): number => (score === 'costAcceleration' ? 1 - mean(half) : mean(half));
  const rounded = (half: CoachTotals[]): number => Math.round(mean(half) * 100) / 100;
  const gain = merit(newer) - merit(older);
  const comparable = Math.min(turnsIn(older), turnsIn(newer)) >= SMALLEST_SAMPLE;
  const change = Math.abs(gain) < NOTICEABLE ? 'steady' : gain > 0 ? 'better' : 'worse';
  const direction = comparable ? change : 'too few';
  const weak = turnsIn(newer) >= SMALLEST_SAMPLE && merit(newer) < WEAK;
  return {
    score,
    earlier: older.length > 0 ? rounded(older) : null,
    recent: rounded(newer),
    turns: turnsIn(older) + turnsIn(newer),
    direction,
    advice: weak || direction === 'worse' ? ADVICE[score] : null,
  };
}

/** `sessions` come latest first. */
export function coachTrends(sessions: CoachTotals[]): CoachTrend[] {
  const scored = sessions.filter(({ turns }) => turns > 0);
  if (scored.length === 0) return [];
  const half = Math.ceil(scored.length / 2);
  return SCORES.map((score) => trendOf(score, scored.slice(half), scored.slice(0, half)));
}
