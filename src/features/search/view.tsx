import type { JSX } from 'preact';
import { plural } from '../../base/amounts.ts';
import { ask } from '../../dashboard/page/api.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Empty, Heading } from '../../dashboard/page/parts/basics.tsx';
import { CapsuleRow } from '../../dashboard/page/parts/capsule-row.tsx';
import { Choice, Field, Pager } from '../../dashboard/page/parts/controls.tsx';
import { PeriodChoice, sinceOf } from '../../dashboard/page/parts/period.tsx';
import { href, offsetOf, type ViewProps } from '../../dashboard/page/route.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';
import { CAUSES } from '../guard/present.ts';
import type { Filters } from './api.ts';

const PAGE = 25;

const SOURCES = { turn: 'Turns', note: 'Notes', git: 'Commits', doc: 'Documents', checkpoint: 'Checkpoints' };
const TROUBLES = [
  'retry_spiral',
  'false_progress',
  'drift',
  'rediscovery',
  'decision_conflict',
  'unbounded_horizon',
] as const;

/** One more than a page is asked for, which tells whether there is a next one. */
async function find({ route, scope }: ViewProps): Promise<CapsuleView[]> {
  const { q = '', agent, source, trouble, file } = route.query;
  const offset = offsetOf(route);
  const sinceMs = sinceOf(route);
  const filters = {
    agentKind: agent,
    source,
    failureMode: trouble,
    symbol: file?.trim() || undefined,
    sinceMs,
  } as Filters;
  if (q.trim() === '') return ask('list', { ...scope, ...filters, offset, limit: PAGE + 1 });
  const hits = await ask('query', { ...scope, ...filters, text: q, rerank: false, limit: offset + PAGE + 1 });
  return hits.slice(offset);
}

export function MemoryPage({ route, scope }: ViewProps): JSX.Element {
  const offset = offsetOf(route);
  const { value: summary } = useLive(() => ask('memorySummary', scope), scope);
  const loaded = useLive(() => find({ route, scope }), route.query);
  const nothing =
    summary?.capsules === 0 ? (
      <Empty
        title="Nothing remembered yet"
        hint="`waymark import` reads your agents' history, and `waymark note` records a decision."
      />
    ) : (
      <Empty title="Nothing matches" hint="Try other words, or">
        <a href={href('memory')}>clear the search and filters</a>.
      </Empty>
    );
  return (
    <>
      <Heading
        title="Memory"
        lead={summary ? `${plural(summary.capsules, 'capsule')}, shared by every agent.` : '\u00a0'}
      />
      <search class="filters">
        <Field route={route} name="q" label="Search decisions, errors, files…" type="search" focused />
        <Choice route={route} name="source" label="Any source" options={Object.entries(SOURCES)} />
        <Choice
          route={route}
          name="agent"
          label="Any agent"
          options={(summary?.agents ?? []).map((agent) => [agent, agent])}
        />
        <PeriodChoice route={route} />
        <Choice
          route={route}
          name="trouble"
          label="Any outcome"
          options={TROUBLES.map((mode) => [mode, CAUSES[mode]])}
        />
        <Field route={route} name="file" label="File or symbol" />
      </search>
      <Await loaded={loaded}>
        {(capsules) =>
          capsules.length === 0 ? (
            nothing
          ) : (
            <>
              <ul class="card rows">
                {capsules.slice(0, PAGE).map((capsule) => (
                  <CapsuleRow key={`${capsule.workspaceId} ${capsule.id}`} capsule={capsule} />
                ))}
              </ul>
              <Pager offset={offset} limit={PAGE} total={offset + capsules.length} open />
            </>
          )
        }
      </Await>
    </>
  );
}
