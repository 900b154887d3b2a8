import type { Analysis, Outcome, OutcomeResult } from './api.ts';
import type { Ending } from './ending.ts';

type Inference = Analysis & { result: OutcomeResult; seen: string; evidence: string[] };

const APPROVES =
  /^(?:(?:ok(?:ay)?|yes|yep|that|it)\W{1,3})?(?:thanks|thank you|perfect|great|awesome|nice|lgtm|looks good|work(?:s|ed))\b/i;
const RESERVATION = /\b(?:but|however|still|except|now (?!\W*$))|\?/i;

/** What any outcome, recorded or inferred, takes from the session itself. */
export function observed({ phase, memoryUsed, confidence, files }: Ending): Analysis {
  return { phase, memoryUsed, confidence, relatedFiles: files };
}

/** What the checks and the git history say. */
function readWork({ checks, lastMove, everCommitted }: Ending): Inference | null {
  const last = checks.at(-1);
  const failing = checks.findLast(({ passed, stale }) => !passed && !stale);
  if (lastMove === 'revert' && !last?.passed) {
    return {
      result: 'failure',
      seen: 'with work reverted',
      evidence: ['the work was reverted'],
      failurePoint: 'work reverted',
    };
  }
  // A check that fails in a session which changed nothing is a finding, and no fault of the session.
  if (failing && lastMove !== 'none') {
    const lost = failing === last && !everCommitted;
    return {
      result: lost ? 'failure' : 'partial',
      seen: 'with a failing check',
      evidence: [`\`${failing.command}\` was left failing`, ...(everCommitted ? ['some work was committed'] : [])],
      failurePoint: `${failing.command} failing`,
      rootCause: failing.error,
    };
  }
  const passes = last?.passed && !last.stale && !failing;
  const evidence = [
    ...(passes ? [`\`${last.command}\` passed at the end`] : []),
    ...(lastMove === 'commit' ? ['the last change was committed'] : []),
  ];
  if (evidence.length > 0)
    return { result: 'success', seen: passes ? 'with passing checks' : 'with a commit', evidence };
  if (!last?.stale || last.passed) return null;
  return {
    result: 'partial',
    seen: 'with an unchecked fix',
    evidence: [`\`${last.command}\` failed, and was not run again after the last change`],
    failurePoint: 'fix not verified',
    rootCause: last.error,
  };
}

/** The user's last message outweighs the checks. */
function readClosing({ closing, interrupted }: Ending, pushback: boolean, work: Inference | null): Inference | null {
  if (!closing) return work;
  if (APPROVES.test(closing.text) && !RESERVATION.test(closing.text) && !closing.edited) {
    return {
      result: 'success',
      seen: 'with your approval',
      evidence: ["the user's last message approved"],
      trigger: closing.text,
    };
  }
  if (!pushback) return work;
  const answered = closing.edited && !interrupted;
  if (answered && work) return work;
  return {
    result: answered || work?.result === 'success' ? 'partial' : 'failure',
    seen: 'with your pushback',
    evidence: [
      `the user's last message pushed back, and ${answered ? 'the change made for it was not checked' : 'no change followed'}`,
    ],
    failurePoint: 'user pushed back',
    trigger: closing.text,
  };
}

/** Null when the session shows no sign either way. `pushback` is about the user's last message. */
export function inferOutcome(ending: Ending, pushback: boolean, tsMs: number): Outcome | null {
  const inference = readClosing(ending, pushback, readWork(ending));
  return inference && { tsMs, inferred: true, ...observed(ending), ...inference };
}
