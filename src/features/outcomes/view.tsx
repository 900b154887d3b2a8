import type { JSX } from 'preact';
import { ask } from '../../dashboard/page/api.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Heading } from '../../dashboard/page/parts/basics.tsx';
import { Blocks } from '../../dashboard/page/parts/blocks.tsx';
import { NothingThen, PeriodChoice, sinceOf } from '../../dashboard/page/parts/period.tsx';
import type { ViewProps } from '../../dashboard/page/route.ts';
import { presentInsights } from './present.ts';

export function InsightsPage({ route, scope }: ViewProps): JSX.Element {
  const loaded = useLive(() => ask('insights', { ...scope, sinceTsMs: sinceOf(route) }), route.query);
  return (
    <>
      <Heading title="Insights" lead="What keeps costing time here, and what to do about it.">
        <PeriodChoice route={route} />
      </Heading>
      <Await loaded={loaded}>
        {(insights) =>
          insights.sessions === 0 ? <NothingThen route={route} /> : <Blocks of={presentInsights(insights)} />
        }
      </Await>
    </>
  );
}
