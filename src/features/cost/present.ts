import { approximate, count, day, money, percent, plural } from '../../base/amounts.ts';
import {
  type Block,
  blocks,
  dim,
  type Figure,
  figures,
  literal,
  type Phrase,
  section,
  table,
} from '../../base/present.ts';
import { shortId } from '../../protocol/journal.ts';
import { presentOwnSpending } from '../distill/present.ts';
import type { CostReport, DelegationSummary, SessionCost, Spending, Stuck, Tokens, Waste } from './api.ts';

type Part = ReturnType<typeof section>;
/** What the overview shares with the cost report. */
export type Totals = Pick<CostReport, keyof Spending | 'sessions' | 'toolCalls' | 'waste' | 'stuck'>;

const WASTES = {
  rereads: 'unchanged files read again',
  hugeOutputs: 'the excess of huge outputs',
  loops: 'loops',
  spirals: 'spirals',
} as const;

/** An amount of tokens, marked when it is an estimate. */
export const tokens = (amount: number, estimated = false): string => (estimated ? '~' : '') + approximate(amount);
const cached = ({ input, cacheRead, cacheWrite }: Tokens): string => percent(cacheRead, input + cacheRead + cacheWrite);
const episodesOf = ({ loops, spirals }: Stuck): string => `${plural(loops, 'loop')} and ${plural(spirals, 'spiral')}`;

/** A session's first request, which leads to its timeline. */
export function requestOf({ request, workspaceId, agentKind, agentSessionId }: SessionCost): Phrase {
  const query = { of: workspaceId, agent: agentKind, id: agentSessionId };
  return { text: request || 'No prompt', link: { view: 'session', query } };
}

/** Where an amount of money comes from, and what it leaves out. */
function basisOf({ dollars, listDollars, unpricedTokens, tokens: { total } }: Spending): string {
  if (dollars === null) return 'no price is known';
  const listed = listDollars < dollars ? `${money(listDollars)} of it at list prices` : 'at list prices';
  const basis = listDollars > 0 ? listed : 'as reported or priced by you';
  return unpricedTokens > 0 ? `${basis}; ${tokens(unpricedTokens)} of ${tokens(total)} tokens unpriced` : basis;
}

export function totalFigures(report: Totals): Figure[] {
  const { tokens: used, stuck } = report;
  return [
    ['Sessions', count(report.sessions), plural(report.toolCalls, 'tool call')],
    ['Tokens', tokens(used.total), `${cached(used)} of input from cache`],
    ['Money', money(report.dollars), basisOf(report)],
    ['Waste', tokens(report.waste.total), 'tokens to no purpose'],
    ['Spent while stuck', tokens(stuck.tokens, stuck.estimated), episodesOf(stuck)],
  ];
}

export function stuckLine(stuck: Stuck): string {
  const price = stuck.dollars === null ? '' : ` (${money(stuck.dollars)})`;
  const spent = `${tokens(stuck.tokens, stuck.estimated)} tokens${price}`;
  return stuck.loops + stuck.spirals > 0 ? `${episodesOf(stuck)} took ${spent}, cache reads included.` : '';
}

function wasteLine(waste: Waste): string {
  const kinds = (Object.keys(WASTES) as (keyof typeof WASTES)[]).filter((kind) => waste[kind] > 0);
  const parts = kinds.map((kind) => `${tokens(waste[kind])} on ${WASTES[kind]}`).join(', ');
  return parts && `About ${tokens(waste.total)} tokens of context were wasted: ${parts}.`;
}

function violationsIn({ violations }: DelegationSummary): string {
  return Object.entries(violations)
    .flatMap(([type, amount]) => (amount > 0 ? `${amount} ${type}` : []))
    .join(', ');
}

/** One session's cost in sentences. */
export function costLines(session: SessionCost): string[] {
  const { tokens: used, dollars, delegation } = session;
  const { wasteTokens, compliance } = delegation;
  const price = dollars === null ? '' : `; ${money(dollars)} ${basisOf(session)}`;
  const violations = violationsIn(delegation);
  return [
    used.total > 0 ? `${tokens(used.total)} tokens, cache reads included${price}.` : 'The client reported no usage.',
    wasteLine(session.waste),
    stuckLine(session.stuck),
    violations &&
      `Heavy direct runs: ${violations}. Sub-agents would have kept out ${tokens(wasteTokens)} tokens; ${compliance.count} of ${compliance.of} calls complied.`,
  ];
}

function spendingBy<Row extends Spending>(title: string, rows: Row[], nameOf: (row: Row) => string): Part {
  const most = rows[0]?.tokens.total || 1;
  return section(
    `By ${title.toLowerCase()}`,
    table(
      rows.filter((row) => row.tokens.total > 0 || row.dollars !== null),
      {
        [title]: nameOf,
        Tokens: (row) => ({ text: tokens(row.tokens.total), share: row.tokens.total / most }),
        Cached: (row) => cached(row.tokens),
        Output: (row) => tokens(row.tokens.output + row.tokens.reasoning),
        Money: (row) => money(row.dollars),
      },
    ),
  );
}

function costliest({ bySession, sessions }: CostReport): Part {
  const columns: Record<string, (session: SessionCost) => string | Phrase> = {
    Session: ({ agentSessionId }) => literal(shortId(agentSessionId)),
    Date: ({ lastTsMs }) => day(lastTsMs),
    Tokens: (session) => tokens(session.tokens.total),
    Cached: (session) => cached(session.tokens),
    Money: ({ dollars }) => money(dollars),
    Waste: ({ waste }) => tokens(waste.total),
    'First request': requestOf,
  };
  return (
    sessions > 1 && section('Costliest sessions', table(bySession, columns, { main: 'First request', total: sessions }))
  );
}

function context({ byActivity, heaviestCalls, toolCalls }: CostReport): Part[] {
  const most = byActivity[0]?.tokens || 1;
  const activities = table(byActivity, {
    Activity: ({ activity }) => activity,
    Calls: ({ calls }) => calls,
    Tokens: (row) => ({ text: tokens(row.tokens, row.estimatedTokens > 0), share: row.tokens / most }),
    Measured: (row) => percent(row.tokens - row.estimatedTokens, row.tokens),
  });
  const heaviest = table(
    heaviestCalls,
    {
      Tokens: (call) => tokens(call.tokens, call.estimated),
      Session: ({ agentSessionId }) => literal(shortId(agentSessionId)),
      Call: ({ label }) => literal(label),
    },
    { main: 'Call', total: toolCalls },
  );
  const method = dim('Measured from reported usage. The rest, marked ~, is estimated from the size of each call.');
  return [
    activities && section('What calls put into the context', activities, method),
    section('Heaviest calls', heaviest),
  ];
}

function delegation({ recent, policy }: CostReport): Part {
  const able = recent.filter((session) => session.delegation.applies);
  const tripped = policy === 'strict' && able.find((session) => session.delegation.breakerTripped);
  return section(
    `Delegation in the latest sessions (policy: ${policy})`,
    table(able, {
      Session: ({ agentSessionId }) => literal(shortId(agentSessionId)),
      Date: ({ lastTsMs }) => day(lastTsMs),
      Delegated: (session) => session.delegation.delegations,
      'Calls complying': ({ delegation: { compliance } }) => `${compliance.count} of ${compliance.of}`,
      Avoidable: (session) => tokens(session.delegation.wasteTokens),
      Violations: (session) => violationsIn(session.delegation) || 'none',
    }),
    tripped &&
      `The breaker has tripped: \`waymark cost reset --session ${shortId(tripped.agentSessionId)}\` lets it explore again.`,
  );
}

export function presentCost(report: CostReport): Block[] {
  const { input, output, reasoning, cacheRead, cacheWrite, total } = report.tokens;
  const { sessionsWithoutUsage, byAgent } = report;
  return blocks(
    figures(...totalFigures(report)),
    section(
      'Tokens and waste',
      total > 0 &&
        `${tokens(cacheRead)} read from cache, ${tokens(cacheWrite)} written to it, ${tokens(input)} other input, ${tokens(output + reasoning)} output.`,
      wasteLine(report.waste) || 'No waste was found.',
      stuckLine(report.stuck),
      sessionsWithoutUsage > 0 && dim(`No usage was reported for ${plural(sessionsWithoutUsage, 'session')}.`),
      report.listDollars > 0 && dim('A list price is what the API would charge. A subscription costs something else.'),
      report.unpricedTokens > 0 && dim('Set `prices` with `waymark config` for the models that have none.'),
    ),
    ...presentOwnSpending(report.own),
    byAgent.length > 1 && spendingBy('Agent', byAgent, (row) => row.agentKind),
    spendingBy('Model', report.byModel, (row) => row.modelId),
    costliest(report),
    ...context(report),
    delegation(report),
  );
}

export function presentReset({ agentSessionId, wasTripped }: { agentSessionId: string; wasTripped: boolean }): Block[] {
  const breaker = `breaker of session ${shortId(agentSessionId)}`;
  return blocks(wasTripped ? `Reset the ${breaker}.` : `The ${breaker} had not tripped. Its count starts again.`);
}
