import { union } from 'es-toolkit';
import { oneLine } from '../base/text.ts';
import type { ToolOutcome } from '../protocol/journal.ts';
import type { Evidence } from '../protocol/tool-call.ts';
import { callFingerprint } from './ledger.ts';
import type { Step } from './step.ts';

/** How a turn ended matters more than how it began, so the latest are kept. */
const MAX_OUTCOMES = 20;
const OUTCOME_TEXT_LIMIT = 200;

/** What a run of tool calls came to. */
export interface Work {
  callCount: number;
  /** By these, the calls that came without an id are known when a record lists them again. */
  fingerprints: string[];
  touchedPaths: string[];
  outcomes: ToolOutcome[];
  evidence: Evidence[];
  /** The abbreviated sha of its last commit; empty when git printed none. */
  commit?: string;
  endTsMs?: number;
}

export const NO_WORK: Work = { callCount: 0, fingerprints: [], touchedPaths: [], outcomes: [], evidence: [] };

function outcomeOf(
  { seq, call: { name, command, path, check, failed, output } }: Step,
  ranSomething: boolean,
): ToolOutcome {
  const ok = check ? check.passed : !failed;
  const error = ok ? undefined : (check?.failures[0]?.message ?? output);
  return {
    seq,
    command: oneLine(ranSomething ? (command ?? name) : `${name} ${path ?? ''}`, OUTCOME_TEXT_LIMIT),
    ok,
    check: check?.kind,
    error: error && oneLine(error, OUTCOME_TEXT_LIMIT),
  };
}

export function workOf(step: Step): Work {
  const { call, commit, tsMs: endTsMs } = step;
  const ranSomething = call.kind === 'shell' || call.check !== undefined;
  const tells = ranSomething || (call.kind === 'edit' && call.failed);
  return {
    callCount: 1,
    fingerprints: call.id ? [] : [callFingerprint(call)],
    touchedPaths: call.editedPaths,
    outcomes: tells ? [outcomeOf(step, ranSomething)] : [],
    evidence: call.evidence ?? [],
    commit: commit && (commit.sha ?? ''),
    endTsMs,
  };
}

/** Far more id-less calls than one turn makes; it keeps joining cheap for a client that never ends its turns. */
const MAX_FINGERPRINTS = 1000;

export function joinWork(earlier: Work, later: Work): Work {
  return {
    callCount: earlier.callCount + later.callCount,
    fingerprints: [...earlier.fingerprints, ...later.fingerprints].slice(-MAX_FINGERPRINTS),
    touchedPaths:
      later.touchedPaths.length > 0 ? union(earlier.touchedPaths, later.touchedPaths) : earlier.touchedPaths,
    outcomes: [...earlier.outcomes, ...later.outcomes].slice(-MAX_OUTCOMES),
    evidence: [...earlier.evidence, ...later.evidence].slice(-MAX_OUTCOMES),
    commit: later.commit ?? earlier.commit,
    endTsMs: later.endTsMs ?? earlier.endTsMs,
  };
}
