import type { JSX } from 'preact';
import { ask } from '../../dashboard/page/api.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Heading } from '../../dashboard/page/parts/basics.tsx';
import { Blocks } from '../../dashboard/page/parts/blocks.tsx';
import { NothingThen, PeriodChoice, sinceOf } from '../../dashboard/page/parts/period.tsx';
import { SpendingCharts } from '../../dashboard/page/parts/spending-chart.tsx';
import type { ViewProps } from '../../dashboard/page/route.ts';
import { presentCost } from './present.ts';

export function CostPage({ route, scope }: ViewProps): JSX.Element {
  const loaded = useLive(() => ask('cost', { ...scope, sinceTsMs: sinceOf(route) }), route.query);
  return (
    <>
      <Heading title="Cost" lead="Where the tokens went, as your agents reported them.">
        <PeriodChoice route={route} />
      </Heading>
      <Await loaded={loaded}>
        {(report) => {
          if (report.sessions + report.tokens.total === 0) return <NothingThen route={route} />;
          const parts = presentCost(report);
          return (
            <>
              <Blocks of={parts.slice(0, 1)} />
              <SpendingCharts byDay={report.byDay} />
              <Blocks of={parts.slice(1)} />
            </>
          );
        }}
      </Await>
    </>
  );
}
