import type { JSX } from 'preact';
import { ask } from '../../dashboard/page/api.ts';
import { date } from '../../dashboard/page/format.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Card, Heading, NothingYet, Prose } from '../../dashboard/page/parts/basics.tsx';
import { PeriodChoice, sinceOf } from '../../dashboard/page/parts/period.tsx';
import type { ViewProps } from '../../dashboard/page/route.ts';
import { InsightsBody } from './insights-body.tsx';

const FIXES_SHOWN = 10;

export function InsightsPage({ route, scope }: ViewProps): JSX.Element {
  const loaded = useLive(
    () =>
      Promise.all([
        ask('insights', { ...scope, sinceTsMs: sinceOf(route) }),
        ask('knownErrors', { ...scope, fixedOnly: true, limit: FIXES_SHOWN }),
      ]),
    route.query,
  );
  return (
    <>
      <Heading title="Insights" lead="What goes well here and what does not.">
        <PeriodChoice route={route} />
      </Heading>
      <Await loaded={loaded}>
        {([insights, fixed]) => (
          <>
            {insights.sessions === 0 ? <NothingYet /> : <InsightsBody insights={insights} />}
            {fixed.length > 0 && (
              <Card title="Fixes remembered" aside="offered when the error comes back">
                <ul class="digest">
                  {fixed.map(({ error, fix, workspaceId }) => (
                    <li key={`${workspaceId} ${error.signature}`}>
                      <span class="mono">{error.message}</span>
                      <div class="meta">
                        {fix && (
                          <span>
                            <Prose text={`${date(fix.tsMs)} · ${fix.agentKind} · ${fix.summary}`} />
                          </span>
                        )}
                      </div>
                    </li>
                  ))}
                </ul>
              </Card>
            )}
          </>
        )}
      </Await>
    </>
  );
}
