import { z } from 'zod';

export const failureModeSchema = z.enum([
  'none',
  'drift',
  'rediscovery',
  'decision_conflict',
  'retry_spiral',
  'false_progress',
  'unbounded_horizon',
]);
export type FailureMode = z.infer<typeof failureModeSchema>;

export type Channel =
  | 'repetition'
  | 'noveltyCollapse'
  | 'semanticStall'
  | 'effortSpike'
  | 'logicChurn'
  | 'alignmentDebt'
  | 'instructionStaticness'
  | 'fluency'
  | 'pathHallucination'
  | 'groundingStall';

export type CoachScore =
  'clarity' | 'contextFreshness' | 'verificationRigour' | 'decisionProgress' | 'scopeDiscipline' | 'costAcceleration';

/** Every number runs from 0 to 1. */
export interface TurnEvaluation {
  channels: Record<Channel, number>;
  intensity: number;
  state: 'stable' | 'watch' | 'intervene';
  coach: Record<CoachScore, number>;
  flags: string[];
  outcomeHint: 'progressed' | 'stalled' | 'regressed' | 'unclear';
  evidence: string[];
}

/** What the guard saw of a turn. */
export interface TurnAssessment {
  failureMode: FailureMode;
  failureSignals: string[];
  /** The earliest event that they quote. */
  signalsSinceTsMs?: number;
  evaluation?: TurnEvaluation;
}
