import type { JSX } from 'preact';
import { ask } from '../../dashboard/page/api.ts';
import { compact, dollars, percent, plural, words } from '../../dashboard/page/format.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Card, Figures, Heading, NothingYet } from '../../dashboard/page/parts/basics.tsx';
import { PeriodChoice, sinceOf } from '../../dashboard/page/parts/period.tsx';
import { SESSION, TOKENS } from '../../dashboard/page/parts/session-table.tsx';
import { SpendingCharts } from '../../dashboard/page/parts/spending-chart.tsx';
import { type Bar, Bars, Literal, Table } from '../../dashboard/page/parts/tables.tsx';
import type { ViewProps } from '../../dashboard/page/route.ts';
import type { CostReport, Spending } from './api.ts';

const MODELS_SHOWN = 6;

/** A leading "~" marks a figure that comes in part from the size of outputs rather than from reported usage. */
const tokensText = (tokens: number, estimated: boolean): string => `${estimated ? '~' : ''}${compact(tokens)}`;

function spent(label: string, spending: Spending): Bar {
  const money = spending.dollars === null ? '' : `${dollars(spending.dollars)} · `;
  return { label, value: spending.tokens.total, text: money + compact(spending.tokens.total) };
}

function Totals({ report }: { report: CostReport }): JSX.Element {
  const { tokens, stuck, unpricedTokens, sessionsWithoutUsage } = report;
  const unpriced = unpricedTokens > 0 ? `${compact(unpricedTokens)} tokens unpriced` : 'every token priced';
  return (
    <Figures
      items={[
        ['Tokens', compact(tokens.total), `${percent(tokens.cacheRead / (tokens.total || 1))} cache reads`],
        ['Money', dollars(report.dollars), report.dollars === null ? 'no price is set' : unpriced],
        ['Sessions', compact(report.sessions), `${sessionsWithoutUsage} with no usage`],
        ['Waste', compact(report.waste.total), 'tokens to no purpose'],
        [
          'Spent while stuck',
          tokensText(stuck.tokens, stuck.estimated),
          `${plural(stuck.loops, 'loop')}, ${plural(stuck.spirals, 'spiral')}`,
        ],
      ]}
    />
  );
}

function CostBody({ report }: { report: CostReport }): JSX.Element {
  const { total: _, ...waste } = report.waste;
  return (
    <>
      <Totals report={report} />
      <SpendingCharts byDay={report.byDay} />
      <div class="pair">
        <Card title="What filled the context" aside="~ is estimated">
          <Bars
            bars={report.byActivity.map(({ activity, tokens, estimatedTokens }) => ({
              label: words(activity),
              value: tokens,
              text: tokensText(tokens, estimatedTokens > 0),
            }))}
            empty="No tool was called."
          />
        </Card>
        <Card title="Kinds of waste">
          <Bars
            tone="note"
            bars={Object.entries(waste).map(([kind, value]) => ({ label: words(kind), value, text: compact(value) }))}
          />
        </Card>
        <Card title="By model">
          <Bars
            bars={report.byModel.slice(0, MODELS_SHOWN).map((model) => spent(model.modelId, model))}
            empty="No client has named its model."
          />
        </Card>
        <Card title="By agent">
          <Bars bars={report.byAgent.map((agent) => spent(agent.agentKind, agent))} />
        </Card>
      </div>
      <Card title="Costliest sessions">
        <Table
          rows={report.bySession}
          columns={[
            SESSION,
            { title: 'Waste', look: 'number minor', cell: (session) => compact(session.waste.total) },
            { title: 'Money', look: 'number minor', cell: (session) => dollars(session.dollars) },
            TOKENS,
          ]}
        />
      </Card>
      {report.heaviestCalls.length > 0 && (
        <Card title="Heaviest calls">
          <Table
            rows={report.heaviestCalls}
            columns={[
              {
                title: 'Call',
                look: 'main',
                cell: ({ label }) => <Literal text={label} />,
              },
              { title: 'Activity', look: 'minor', cell: ({ activity }) => words(activity) },
              { title: 'Tokens', look: 'number', cell: ({ tokens, estimated }) => tokensText(tokens, estimated) },
            ]}
          />
        </Card>
      )}
    </>
  );
}

export function CostPage({ route, scope }: ViewProps): JSX.Element {
  const loaded = useLive(() => ask('cost', { ...scope, sinceTsMs: sinceOf(route) }), route.query);
  return (
    <>
      <Heading title="Cost" lead="Where the tokens went, as your agents reported them.">
        <PeriodChoice route={route} />
      </Heading>
      <Await loaded={loaded}>
        {(report) => (report.sessions === 0 ? <NothingYet /> : <CostBody report={report} />)}
      </Await>
    </>
  );
}
