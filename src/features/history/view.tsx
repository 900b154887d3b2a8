import type { JSX } from 'preact';
import { blocks } from '../../base/present.ts';
import { ask } from '../../dashboard/page/api.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Empty, Heading, NothingYet } from '../../dashboard/page/parts/basics.tsx';
import { Blocks } from '../../dashboard/page/parts/blocks.tsx';
import { Choice, DateField, Field, Pager } from '../../dashboard/page/parts/controls.tsx';
import { href, offsetOf, type ViewProps } from '../../dashboard/page/route.ts';
import { sessionTable } from './present.ts';

const PAGE = 50;

/** A local date at a time of day, unless it is no date. */
const timeOn = (date: string | undefined, time: string): number | undefined =>
  Date.parse(`${date}T${time}`) || undefined;

export function SessionsPage({ route, scope }: ViewProps): JSX.Element {
  const offset = offsetOf(route);
  const { q: text, agent: agentKind, from, to } = route.query;
  const filters = { text, agentKind, sinceTsMs: timeOn(from, '00:00'), untilTsMs: timeOn(to, '24:00') };
  const loaded = useLive(() => ask('sessions', { ...scope, ...filters, offset, limit: PAGE }), route.query);
  const agents = loaded.value?.agents ?? [];
  return (
    <>
      <Heading title="Sessions" lead="Latest first. Open one to see it step by step." />
      <search class="filters">
        <Field route={route} name="q" label="Search requests, files and ids" type="search" />
        <Choice route={route} name="agent" label="Any agent" options={agents.map((agent) => [agent, agent])} />
        <DateField route={route} name="from" label="From" />
        <DateField route={route} name="to" label="To" />
      </search>
      <Await loaded={loaded}>
        {({ total, sessions }) => {
          if (agents.length === 0) return <NothingYet />;
          return total === 0 ? (
            <Empty title="No session matches">
              <a href={href('sessions')}>Clear the search and filters</a>
            </Empty>
          ) : (
            <>
              <div class="card">
                <Blocks of={blocks(sessionTable(sessions, scope.all))} />
              </div>
              <Pager offset={offset} limit={PAGE} total={total} />
            </>
          );
        }}
      </Await>
    </>
  );
}
