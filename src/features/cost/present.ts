import { day, oneLine, plural } from '../../base/text.ts';
import { style, table } from '../../cli/output.ts';
import {
  money,
  NO_SESSIONS,
  paragraphs,
  percent,
  rateCells,
  section,
  shortId,
  stuckLine,
  textTable,
  tokens,
} from '../history/words.ts';
import type { CostReport, DelegationSummary, SessionCost, Spending, Tokens, Waste } from './api.ts';

const HEAVIEST_SHOWN = 5;

const cached = ({ input, cacheRead, cacheWrite }: Tokens): string => percent(cacheRead, input + cacheRead + cacheWrite);

function totals(report: CostReport): string {
  const { total, input, output, reasoning, cacheRead, cacheWrite } = report.tokens;
  const parts = `${tokens(cacheRead)} read from cache, ${tokens(cacheWrite)} written to it, ${tokens(input)} other input, ${tokens(output + reasoning)} output.`;
  const price = 'Set `prices` with `waymark config` to see money.';
  const unpriced =
    report.unpricedTokens > 0
      ? ` for the ${percent(total - report.unpricedTokens, total)} of tokens that have a price. ${style.dim(price)}`
      : '.';
  return [
    `${style.bold(`${tokens(total)} tokens`)} in ${plural(report.sessions, 'session')} and ${plural(report.toolCalls, 'call')}.`,
    total > 0 && parts,
    total > 0 && (report.dollars === null ? style.dim(price) : style.bold(money(report.dollars)) + unpriced),
    report.sessionsWithoutUsage > 0 &&
      style.dim(`No usage was reported for ${plural(report.sessionsWithoutUsage, 'session')}.`),
  ]
    .filter(Boolean)
    .join('\n');
}

function spendingTable(heading: string, rows: [string, Spending][]): string {
  const cells = rows
    .filter(([, { tokens: used, dollars }]) => used.total > 0 || dollars !== null)
    .map(([name, { tokens: used, dollars }]) => [
      oneLine(name, 40),
      tokens(used.total),
      cached(used),
      tokens(used.output + used.reasoning),
      money(dollars),
    ]);
  return section(
    heading,
    cells.length > 0 ? table(cells, { header: ['', 'tokens', 'cached', 'output', 'money'], right: [1, 2, 3, 4] }) : '',
  );
}

function costliest(sessions: SessionCost[]): string {
  const rows = sessions.map(({ agentSessionId, lastTsMs, tokens: used, dollars, waste, request }) => [
    shortId(agentSessionId),
    day(lastTsMs),
    tokens(used.total),
    cached(used),
    money(dollars),
    tokens(waste.total),
    request,
  ]);
  const header = ['session', 'date', 'tokens', 'cached', 'money', 'waste', 'first request'];
  return section('Costliest sessions', textTable(rows, { header, right: [2, 3, 4, 5] }));
}

function context({ byActivity, heaviestCalls }: CostReport): string {
  const activities = byActivity.map(({ activity, calls, tokens: added, estimatedTokens }) => [
    activity,
    `${calls}`,
    tokens(added, estimatedTokens > 0),
    percent(added - estimatedTokens, added),
  ]);
  const heaviest = heaviestCalls
    .slice(0, HEAVIEST_SHOWN)
    .map((call) => [tokens(call.tokens, call.estimated), shortId(call.agentSessionId), call.label]);
  if (activities.length === 0) return '';
  return paragraphs(
    section(
      'What calls put into the context',
      table(activities, { header: ['', 'calls', 'tokens', 'measured'], right: [1, 2, 3] }),
      style.dim('Measured from reported usage. The rest, marked ~, is estimated from the size of each call.'),
    ),
    section('Heaviest calls', textTable(heaviest, { right: [0] })),
  );
}

export function wasteLine({ total, rereads, hugeOutputs, loops, spirals }: Waste): string {
  const kinds: [number, string][] = [
    [rereads, 'unchanged files read again'],
    [hugeOutputs, 'the excess of huge outputs'],
    [loops, 'loops'],
    [spirals, 'spirals'],
  ];
  const parts = kinds.filter(([amount]) => amount > 0).map(([amount, kind]) => `${tokens(amount)} on ${kind}`);
  return total > 0 ? `About ${tokens(total)} tokens of context were wasted: ${parts.join(', ')}.` : '';
}

function violationsIn({ violations }: DelegationSummary): string {
  return Object.entries(violations)
    .filter(([, count]) => count > 0)
    .map(([type, count]) => `${count} ${type}`)
    .join(', ');
}

export function delegationLine(summary: DelegationSummary): string {
  const violations = violationsIn(summary);
  if (!violations) return '';
  const { count, of } = summary.compliance;
  return `Heavy direct runs: ${violations}. Sub-agents would have kept out ${tokens(summary.wasteTokens)} tokens; ${count} of ${of} calls complied.`;
}

function delegation({ recent, policy }: CostReport): string {
  if (!recent.some((session) => session.delegation.applies)) return '';
  const rows = recent.map(({ agentSessionId, lastTsMs, delegation: summary }) => [
    shortId(agentSessionId),
    day(lastTsMs),
    ...(summary.applies
      ? [
          `${summary.delegations}`,
          ...rateCells(summary.compliance),
          tokens(summary.wasteTokens),
          violationsIn(summary) || 'none',
        ]
      : ['', '', '', '', style.dim('has no sub-agents')]),
  ]);
  const tripped = policy === 'strict' && recent.find((session) => session.delegation.breakerTripped);
  return section(
    `Delegation in the last ${recent.length === 1 ? 'session' : `${recent.length} sessions`} (policy: ${policy})`,
    table(rows, {
      header: ['session', 'date', 'delegated', 'calls complying', '', 'avoidable', 'violations'],
      right: [2, 3, 4, 5],
    }),
    tripped
      ? `The breaker has tripped: \`waymark cost reset --session ${shortId(tripped.agentSessionId)}\` lets it explore again.`
      : '',
  );
}

export function renderCost(report: CostReport): string {
  if (report.sessions === 0) return NO_SESSIONS;
  return paragraphs(
    totals(report),
    spendingTable('By agent', report.byAgent.length > 1 ? report.byAgent.map((row) => [row.agentKind, row]) : []),
    spendingTable(
      'By model',
      report.byModel.map((row) => [row.modelId, row]),
    ),
    report.sessions > 1 ? costliest(report.bySession) : '',
    context(report),
    section('Waste', wasteLine(report.waste) || 'None found.', stuckLine(report.stuck)),
    delegation(report),
  );
}
