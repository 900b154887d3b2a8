import type { ComponentChildren, JSX } from 'preact';
import type { FrictionFile } from '../../../features/outcomes/api.ts';
import type { MemorySummary } from '../../../features/timeline/api.ts';
import type { Summary } from '../../summary.ts';
import { compact, count, date, dollars, plural } from '../format.ts';
import { Card, Empty, Figures, Link, NothingYet, Prose } from '../parts/basics.tsx';
import { SpendingCharts } from '../parts/spending-chart.tsx';
import { Path, Table } from '../parts/tables.tsx';
import { href } from '../route.ts';

function Decisions({ latest }: Pick<MemorySummary, 'latest'>): JSX.Element {
  if (latest.length === 0)
    return <Empty hint="Choices that you or an agent state appear here. `waymark note` records one directly." />;
  return (
    <ul class="digest">
      {latest.map(({ id, tsMs, decision, rationale }) => (
        <li key={id}>
          <Link to={href('capsule', { id })}>
            <Prose text={decision} />
          </Link>
          <div class="meta">{[date(tsMs), rationale].filter(Boolean).join(' · ')}</div>
        </li>
      ))}
    </ul>
  );
}

function Friction({ files }: { files: FrictionFile[] }): JSX.Element {
  if (files.length === 0) return <Empty hint="No file has given an agent trouble." />;
  return (
    <Table
      rows={files}
      columns={[
        {
          title: 'File',
          look: 'main',
          cell: ({ path }) => (
            <Link to={href('trace', { target: path })}>
              <Path path={path} />
            </Link>
          ),
        },
        { title: 'Setbacks', look: 'number', cell: ({ setbacks }) => count(setbacks) },
        { title: 'Edits', look: 'number', cell: ({ edits }) => count(edits) },
      ]}
    />
  );
}

/** The overview, as both the dashboard and a report show it. */
export function OverviewBody({ summary, children }: { summary: Summary; children?: ComponentChildren }): JSX.Element {
  const { memory, insights, cost } = summary;
  const { loops, spirals } = cost.stuck;
  if (insights.sessions + memory.capsules === 0) return <NothingYet />;
  return (
    <div class="stack">
      <Figures
        items={[
          ['Sessions', count(insights.sessions), plural(cost.toolCalls, 'tool call')],
          ['Decisions', count(memory.decisions), `in ${plural(memory.capsules, 'capsule')}`],
          ['Loops caught', count(loops + spirals), `${plural(loops, 'loop')}, ${plural(spirals, 'spiral')}`],
          ['Tokens', compact(cost.tokens.total), cost.dollars === null ? 'as clients reported' : dollars(cost.dollars)],
          ['Waste', compact(cost.waste.total), 'tokens to no purpose'],
        ]}
      />
      <SpendingCharts byDay={cost.byDay} />
      {children}
      <div class="pair">
        <Card title="Latest decisions" aside={memory.replaced > 0 && `${count(memory.replaced)} replaced`}>
          <Decisions latest={memory.latest} />
        </Card>
        <Card title="Friction files" aside="edits that did not hold">
          <Friction files={insights.frictionFiles} />
        </Card>
      </div>
    </div>
  );
}
