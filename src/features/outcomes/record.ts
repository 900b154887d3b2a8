import { redactDeep } from '../../text/redact.ts';
import type { PastSession } from '../history/history.ts';
import type { Analysis, Outcome, OutcomeResult } from './api.ts';
import { inferOutcome, observed } from './infer.ts';
import { outcomeLine, outcomesLog } from './logs.ts';

/** Appends a person's verdict. What they leave out of the analysis is read from the session. */
export function recordOutcome(session: PastSession, result: OutcomeResult, analysis: Analysis): Outcome {
  const { ending, decision, workspace } = session;
  const tsMs = Date.now();
  const trouble = result === 'success' ? null : inferOutcome(ending, false, tsMs);
  const outcome: Outcome = {
    tsMs,
    result,
    inferred: false,
    evidence: [],
    ...observed(ending),
    failurePoint: trouble?.failurePoint,
    rootCause: trouble?.rootCause,
    trigger: ending.closing?.text ?? decision?.request,
    ...redactDeep(analysis),
  };
  outcomesLog.of(workspace).put(outcomeLine(session, outcome));
  return outcome;
}
