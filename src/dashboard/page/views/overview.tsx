import type { JSX } from 'preact';
import { blocks } from '../../../base/present.ts';
import { sessionTable } from '../../../features/history/present.ts';
import { frictionSection } from '../../../features/outcomes/present.ts';
import { loadSummary } from '../../summary.ts';
import { ask } from '../api.ts';
import { useLive } from '../live.ts';
import { Await, Card, Heading } from '../parts/basics.tsx';
import { Blocks } from '../parts/blocks.tsx';
import { SummaryBody } from '../parts/summary.tsx';
import { href, type ViewProps } from '../route.ts';

const LATEST_SESSIONS = 5;

export function OverviewPage({ scope }: ViewProps): JSX.Element {
  const loaded = useLive(
    () => Promise.all([loadSummary(ask, scope), ask('sessions', { ...scope, limit: LATEST_SESSIONS })]),
    scope,
  );
  return (
    <>
      <Heading title="Overview" />
      <Await loaded={loaded}>
        {([summary, { sessions }]) => (
          <SummaryBody {...summary}>
            {sessions.length > 0 && (
              <Card title="Latest sessions" aside={<a href={href('sessions')}>All sessions</a>}>
                <Blocks of={blocks(sessionTable(sessions, scope.all))} />
              </Card>
            )}
            <Blocks of={blocks(frictionSection(summary.insights.frictionFiles))} />
          </SummaryBody>
        )}
      </Await>
    </>
  );
}
