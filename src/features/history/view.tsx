import type { JSX } from 'preact';
import { ask } from '../../dashboard/page/api.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Heading, NothingYet } from '../../dashboard/page/parts/basics.tsx';
import { Pager } from '../../dashboard/page/parts/controls.tsx';
import { SessionTable } from '../../dashboard/page/parts/session-table.tsx';
import { offsetOf, type ViewProps } from '../../dashboard/page/route.ts';

const PAGE = 50;

export function SessionsPage({ route, scope }: ViewProps): JSX.Element {
  const offset = offsetOf(route);
  const loaded = useLive(() => ask('sessions', { ...scope, offset, limit: PAGE }), offset);
  return (
    <>
      <Heading title="Sessions" lead="Latest first. Open one to see it step by step." />
      <Await loaded={loaded}>
        {({ total, sessions }) =>
          total === 0 ? (
            <NothingYet />
          ) : (
            <>
              <div class="card">
                <SessionTable sessions={sessions} />
              </div>
              <Pager offset={offset} limit={PAGE} total={total} />
            </>
          )
        }
      </Await>
    </>
  );
}
