import type { JSX } from 'preact';
import { loadSummary } from '../../summary.ts';
import { ask } from '../api.ts';
import { useLive } from '../live.ts';
import { Await, Card, Heading } from '../parts/basics.tsx';
import { SessionTable } from '../parts/session-table.tsx';
import { href, type ViewProps } from '../route.ts';
import { OverviewBody } from './overview-body.tsx';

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
          <OverviewBody summary={summary}>
            {sessions.length > 0 && (
              <Card title="Latest sessions" aside={<a href={href('sessions')}>All sessions</a>}>
                <SessionTable sessions={sessions} />
              </Card>
            )}
          </OverviewBody>
        )}
      </Await>
    </>
  );
}
