import { sumBy, uniq } from 'es-toolkit';
import type { Settings } from '../../protocol/settings.ts';
import { addressOf, hasWork, type PastSession } from '../history/history.ts';
import { rate } from '../history/rate.ts';
import { groupBy, top } from '../history/tally.ts';
import type { CostReport, DelegationSummary, SessionCost, Spending, Stuck } from './api.ts';
import { BREAKER_VIOLATIONS, counted, type Policy } from './delegation.ts';
import { resetSeq } from './logs.ts';
import type { Prices } from './prices.ts';
import { type EpisodeCost, HEAVIEST_CALLS } from './session-costs.ts';
import { spendingOf, type UsageRow } from './usage.ts';
import { totalWaste } from './waste.ts';

type Terms = Pick<Settings, 'prices' | 'delegation'>;

const RECENT_SESSIONS = 5;

function stuckOf(episodes: EpisodeCost[], prices: Prices): Stuck {
  const { tokens, dollars } = spendingOf(
    episodes.flatMap(({ usage }) => usage),
    prices,
  );
  const unreported = episodes.filter(({ usage }) => usage.length === 0);
  const spirals = episodes.filter(({ kind }) => kind === 'spiral').length;
  return {
    loops: episodes.length - spirals,
    spirals,
    tokens: tokens.total + sumBy(unreported, ({ callTokens }) => callTokens),
    estimated: unreported.length > 0,
    dollars,
  };
}

export function delegationSummary(session: PastSession, policy: Policy): DelegationSummary {
  const { applies, calls, delegations, lastDelegationSeq, ...tracked } = session.costs.delegation;
  const violations = counted(tracked.violations, policy);
  const open = counted(violations, policy, Math.max(lastDelegationSeq, resetSeq(session.workspace, session)));
  const byType = { exploration: 0, implementation: 0, testing: 0, git: 0 };
  for (const { type } of violations) byType[type]++;
  return {
    applies,
    delegations,
    violations: byType,
    wasteTokens: sumBy(violations, ({ actualTokens, ifDelegatedTokens }) =>
      Math.max(0, actualTokens - ifDelegatedTokens),
    ),
    compliance: rate(calls - sumBy(violations, (violation) => violation.calls), calls),
    breakerTripped: open.length >= BREAKER_VIOLATIONS,
  };
}

export function sessionCost(session: PastSession, { prices, delegation }: Terms): SessionCost {
  const { costs, decision, lastTsMs, toolCalls } = session;
  return {
    ...addressOf(session),
    request: decision?.request ?? '',
    lastTsMs,
    toolCalls,
    ...spendingOf(costs.usage, prices),
    waste: totalWaste(costs.waste),
    stuck: stuckOf(costs.episodes, prices),
    delegation: delegationSummary(session, delegation.policy),
  };
}

const usageOf = (sessions: PastSession[]): UsageRow[] => sessions.flatMap(({ costs }) => costs.usage);

function costliestFirst<Row extends Spending>(rows: Row[], limit = rows.length): Row[] {
  return top(rows, limit, ({ tokens }) => tokens.total);
}

/** `sessions` come latest first. */
export function costReport(sessions: PastSession[], terms: Terms, limit: number): CostReport {
  const { prices } = terms;
  const usage = usageOf(sessions);
  const waste = sessions.flatMap(({ costs }) => costs.waste);
  const usageByDay = groupBy(usage, ({ day }) => day);
  const wasteByDay = groupBy(waste, ({ day }) => day);
  const totals = sessions.map((session) => ({ session, ...spendingOf(session.costs.usage, prices) }));
  const activities = groupBy(
    sessions.flatMap(({ costs }) => costs.activities),
    ({ activity }) => activity,
  );
  const byActivity = [...activities].map(([activity, same]) => ({
    activity,
    calls: sumBy(same, ({ calls }) => calls),
    tokens: sumBy(same, ({ tokens }) => tokens),
    estimatedTokens: sumBy(same, ({ estimatedTokens }) => estimatedTokens),
  }));
  const heaviest = top(sessions, HEAVIEST_CALLS, ({ costs }) => costs.heaviest[0]?.tokens ?? 0).flatMap(
    ({ costs, agentSessionId }) => costs.heaviest.map((call) => ({ ...call, agentSessionId })),
  );
  return {
    sessions: sessions.filter(hasWork).length,
    sessionsWithoutUsage: totals.filter(({ session, tokens }) => hasWork(session) && tokens.total === 0).length,
    toolCalls: sumBy(sessions, ({ toolCalls }) => toolCalls),
    ...spendingOf(usage, prices),
    waste: totalWaste(waste),
    stuck: stuckOf(
      sessions.flatMap(({ costs }) => costs.episodes),
      prices,
    ),
    bySession: costliestFirst(totals, limit).map(({ session }) => sessionCost(session, terms)),
    byAgent: costliestFirst(
      [...groupBy(sessions, ({ agentKind }) => agentKind)].map(([agentKind, own]) => ({
        agentKind,
        ...spendingOf(usageOf(own), prices),
      })),
    ),
    byModel: costliestFirst(
      [...groupBy(usage, ({ modelId }) => modelId)].map(([modelId, rows]) => ({
        modelId,
        ...spendingOf(rows, prices),
      })),
    ),
    byDay: uniq([...usageByDay.keys(), ...wasteByDay.keys()])
      .sort()
      .map((day) => ({
        day,
        ...spendingOf(usageByDay.get(day) ?? [], prices),
        waste: totalWaste(wasteByDay.get(day) ?? []).total,
      })),
    byActivity: top(byActivity, byActivity.length, ({ tokens }) => tokens),
    heaviestCalls: top(heaviest, HEAVIEST_CALLS, ({ tokens }) => tokens),
    policy: terms.delegation.policy,
    recent: sessions.slice(0, RECENT_SESSIONS).map((session) => sessionCost(session, terms)),
  };
}
