import type { SessionRef } from '../../protocol/journal.ts';
import { defineLog } from '../../store/define-log.ts';
import { sessionId } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Policy, Violation } from './delegation.ts';
import type { SettledViolation } from './session-costs.ts';

type Entry =
  | ({ entry: 'violation'; policy: Policy } & Violation)
  /** What a violation turned out to cost. It follows the violation's line, which stays as it was. */
  | ({ entry: 'correction'; violationId: string } & Pick<
      SettledViolation,
      'predictedTokens' | 'actualTokens' | 'ifDelegatedTokens' | 'estimated'
    >)
  | { entry: 'reset'; afterSeq: number };

/** A line of delegation.jsonl, which holds figures and no text. */
export type DelegationLine = Entry & SessionRef & { id: string; tsMs: number };

export const delegationsLog = defineLog<DelegationLine>({
  name: 'delegation',
  noun: 'delegation record',
  sources: (line) => ({ sessions: [sessionId(line)] }),
  remnant: (line, { journal }) => (line.entry === 'reset' && journal.describe(sessionId(line)) ? line : undefined),
});

const resetId = (session: SessionRef): string => `${sessionId(session)}:reset`;

function violationLine(session: SessionRef, policy: Policy, violation: Violation): DelegationLine {
  const { type, fromSeq, seq, tsMs, calls, predictedTokens, ifDelegatedTokens } = violation;
  const { agentKind, agentSessionId } = session;
  const id = `${sessionId(session)}:${seq}`;
  return {
    id,
    entry: 'violation',
    agentKind,
    agentSessionId,
    tsMs,
    policy,
    type,
    fromSeq,
    seq,
    calls,
    predictedTokens,
    ifDelegatedTokens,
  };
}

export function logViolation(workspace: Workspace, session: SessionRef, policy: Policy, violation: Violation): void {
  delegationsLog.of(workspace).put(violationLine(session, policy, violation));
}

/** The lines still owed for a session's violations: each one's correction, and itself if a change of policy made it count. */
export function owedLines(
  workspace: Workspace,
  session: SessionRef,
  policy: Policy,
  violations: SettledViolation[],
): DelegationLine[] {
  const log = delegationsLog.of(workspace);
  const { agentKind, agentSessionId } = session;
  return violations.flatMap((violation) => {
    const line = violationLine(session, policy, violation);
    const { tsMs, predictedTokens, actualTokens, ifDelegatedTokens, estimated } = violation;
    const correction: DelegationLine = {
      // Usage that arrives after an estimate gives a second correction.
      id: `${line.id}:${estimated ? 'estimated' : 'measured'}`,
      entry: 'correction',
      violationId: line.id,
      ...{ agentKind, agentSessionId, tsMs, predictedTokens, actualTokens, ifDelegatedTokens, estimated },
    };
    return [line, correction].filter(({ id }) => !log.get(id));
  });
}

export function logReset(workspace: Workspace, { agentKind, agentSessionId }: SessionRef, afterSeq: number): void {
  const session = { agentKind, agentSessionId };
  delegationsLog.of(workspace).put({ id: resetId(session), entry: 'reset', ...session, tsMs: Date.now(), afterSeq });
}

/** The place in the session at which the user last reset its breaker, or 0. */
export function resetSeq(workspace: Workspace, session: SessionRef): number {
  const line = delegationsLog.of(workspace).get(resetId(session));
  return line?.entry === 'reset' ? line.afterSeq : 0;
}
