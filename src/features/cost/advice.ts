import { sumBy } from 'es-toolkit';
import { approximate } from '../../base/amounts.ts';
import type { JournalEvent } from '../../protocol/journal.ts';
import type { Finding } from '../../protocol/verdict.ts';
import { activityOf } from './activity.ts';
import {
  BREAKER_VIOLATIONS,
  counted,
  type DelegationTracker,
  type Handover,
  type Policy,
  type Violation,
} from './delegation.ts';

/** A smaller saving is not worth the tokens of saying so. */
const NOTABLE_SAVING = 10_000;

const WAY_OUT = 'until work is delegated to a sub-agent or the user runs `waymark cost reset`';

function finding(key: string, text: string, violations: Violation[]): Finding {
  const evidence = violations.map(
    ({ type, calls, predictedTokens }) => `${calls} direct ${type} calls, about ${approximate(predictedTokens)} tokens`,
  );
  return { cause: 'cost', key: `cost:${key}`, text, evidence };
}

function spent(open: Violation[]): string {
  const calls = sumBy(open, ({ calls }) => calls);
  const tokens = approximate(sumBy(open, ({ predictedTokens }) => predictedTokens));
  const what = open.every(({ type }) => type === open[0]?.type) ? `direct ${open[0]?.type} calls` : 'direct calls';
  return `${calls} ${what} have put about ${tokens} tokens into this context`;
}

/** One level for each violation since the last delegation, up to the breaker. */
function warning(open: Violation[], policy: Policy): Finding {
  const level = Math.min(open.length, BREAKER_VIOLATIONS);
  const instead = approximate(sumBy(open, ({ ifDelegatedTokens }) => ifDelegatedTokens));
  const strict = policy === 'strict';
  const sequel = [
    `A sub-agent doing the same would have added about ${instead}: only its report comes back.`,
    `That is two heavy runs; sub-agents would have added about ${instead}. Every later request pays for it again.${strict ? ' After a third, direct exploration is denied.' : ''}`,
    `That is ${open.length} heavy runs with no delegation; sub-agents would have added about ${instead}. ${strict ? `Direct exploration is denied ${WAY_OUT}.` : 'What is left to explore is cheaper in a sub-agent.'}`,
  ][level - 1];
  return finding(`level:${level}`, `${spent(open)}. ${sequel}`, open);
}

function denial(open: Violation[]): Finding {
  const text = `${spent(open)}. The user's delegation policy is strict, so direct exploration is denied ${WAY_OUT}.`;
  return { ...finding('breaker', text, open), deny: true };
}

/** Speaks when the saving is known and large, or when the agent has just followed a warning. */
function acknowledgement({ subAgentTokens, reportTokens }: Handover, last?: Violation): Finding | undefined {
  const saved = subAgentTokens - reportTokens;
  const report = `about ${approximate(reportTokens)}`;
  if (saved >= NOTABLE_SAVING || (last && saved > 0)) {
    const text = `Delegating kept about ${approximate(saved)} tokens out of this context; the report added ${report}.`;
    return {
      ...finding('delegated', text, []),
      evidence: [`sub-agent calls: about ${approximate(subAgentTokens)} tokens`],
    };
  }
  if (!last || last.predictedTokens <= reportTokens) return undefined;
  const text = `Delegating added ${report} tokens to this context, ${approximate(last.predictedTokens - reportTokens)} fewer than the last direct run.`;
  return finding('delegated', text, [last]);
}

/** The violation that an event has just made, if the policy counts it. */
export function violationAt(
  event: JournalEvent,
  { violations }: DelegationTracker,
  policy: Policy,
): Violation | undefined {
  return event.type === 'tool' ? counted(violations.slice(-1), policy, event.seq - 1)[0] : undefined;
}

/** What to say about delegation at an event that the tracker has seen. `resetSeq` is where the user last reset the breaker. */
export function advise(
  event: JournalEvent,
  tracker: DelegationTracker,
  policy: Policy,
  resetSeq: number,
): Finding | undefined {
  if (policy === 'report' || event.agentId) return undefined;
  const { violations, lastHandover } = tracker;
  const open = counted(violations, policy, Math.max(lastHandover?.seq ?? 0, resetSeq));
  if (event.type === 'before-tool') {
    const denied = policy === 'strict' && open.length >= BREAKER_VIOLATIONS && activityOf(event.call) === 'exploration';
    return denied ? denial(open) : undefined;
  }
  if (violationAt(event, tracker, policy)) return warning(open, policy);
  return lastHandover?.seq === event.seq
    ? acknowledgement(lastHandover, counted(violations, policy).at(-1))
    : undefined;
}
