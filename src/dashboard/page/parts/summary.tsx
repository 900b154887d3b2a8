import type { ComponentChildren, JSX } from 'preact';
import { day, plural } from '../../../base/amounts.ts';
import { blocks, figures, section, table } from '../../../base/present.ts';
import { totalFigures } from '../../../features/cost/present.ts';
import type { Summary } from '../../summary.ts';
import { NothingYet } from './basics.tsx';
import { Blocks } from './blocks.tsx';
import { SpendingCharts } from './spending-chart.tsx';

/** The overview, as both the dashboard and a report show it. */
export function SummaryBody({ memory, cost, children }: Summary & { children?: ComponentChildren }): JSX.Element {
  if (cost.sessions + memory.capsules === 0) return <NothingYet />;
  const facts = table(
    memory.latest,
    { Fact: ({ text }) => text, Date: ({ tsMs }) => day(tsMs) },
    { total: memory.facts },
  );
  return (
    <>
      <Blocks
        of={blocks(
          figures(...totalFigures(cost)),
          section(`Latest facts, from ${plural(memory.capsules, 'capsule')}`, facts),
        )}
      />
      {children}
      <SpendingCharts byDay={cost.byDay} />
    </>
  );
}
