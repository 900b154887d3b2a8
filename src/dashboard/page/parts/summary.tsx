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
  const decisions = table(
    memory.latest,
    {
      Decision: ({ id, decision }) => ({ text: decision, link: { view: 'capsule', query: { id } } }),
      Date: ({ tsMs }) => day(tsMs),
    },
    { total: memory.decisions },
  );
  return (
    <>
      <Blocks
        of={blocks(
          figures(...totalFigures(cost)),
          section(`Latest decisions in ${plural(memory.capsules, 'capsule')}`, decisions),
        )}
      />
      {children}
      <SpendingCharts byDay={cost.byDay} />
    </>
  );
}
