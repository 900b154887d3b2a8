import type { JSX } from 'preact';
import UPlot from 'uplot';
import { approximate, DAY_MS, day } from '../../../base/amounts.ts';
import type { CostReport } from '../../../features/cost/api.ts';
import { Card, Empty } from './basics.tsx';
import { Chart } from './chart.tsx';

/** Fewer bars would be slabs, and more would be hairs. */
const BARS = { fewest: 14, most: 92 };

interface Period {
  tsMs: number;
  tokens: number;
  waste: number;
}

/** Consecutive periods up to the last day of work: days, or whole weeks when there would be too many. */
function periodsOf(byDay: CostReport['byDay']): { periods: Period[]; days: number } {
  const numbers = byDay.map(({ day }) => Date.parse(day) / DAY_MS);
  const last = numbers.at(-1) ?? 0;
  const span = Math.max(last - (numbers[0] ?? 0) + 1, BARS.fewest);
  const days = span <= BARS.most ? 1 : 7 * Math.ceil(span / 7 / BARS.most);
  const length = Math.ceil(span / days);
  const first = last - length * days + 1;
  const periods = Array.from({ length }, (_, at) => ({
    tsMs: new Date(1970, 0, 1 + first + at * days).getTime(),
    tokens: 0,
    waste: 0,
  }));
  for (const [at, { tokens, waste }] of byDay.entries()) {
    const period = periods[Math.floor(((numbers[at] as number) - first) / days)] as Period;
    period.tokens += tokens.total;
    period.waste += waste;
  }
  return { periods, days };
}

function PeriodBars({
  periods,
  field,
  tone,
}: {
  periods: Period[];
  field: 'tokens' | 'waste';
  tone: string;
}): JSX.Element {
  const dateAt = (at: number): string => (periods[at] ? day(periods[at].tsMs) : '');
  return (
    <Chart
      label={`${field} over time`}
      height={168}
      data={[periods.map((_, at) => at), periods.map((period) => period[field] || null)]}
      options={(colour) => ({
        scales: {
          x: { time: false, range: [-0.6, periods.length - 0.4] },
          y: { range: (_, __, most) => [0, most * 1.08] },
        },
        series: [
          {},
          {
            fill: colour(tone),
            width: 0,
            points: { show: false },
            paths: UPlot.paths.bars?.({ size: [0.7, 28], radius: 0.12 }),
          },
        ],
        x: { incrs: [1, 2, 4, 7, 14, 28, 56], space: 90, values: (_, ticks) => ticks.map(dateAt) },
        y: { space: 36, values: (_, ticks) => ticks.map(approximate) },
      })}
      describe={(at) => `${dateAt(at)}: ${approximate(periods[at]?.[field] ?? 0)} tokens`}
      legend={[[tone, field === 'tokens' ? 'Cache reads included' : 'Rereads, huge outputs, loops, spirals']]}
    />
  );
}

/** Waste has a chart of its own, since cache reads would dwarf it on a shared scale. */
export function SpendingCharts({ byDay }: Pick<CostReport, 'byDay'>): JSX.Element {
  const { periods, days } = periodsOf(byDay);
  const per = { 1: 'per day', 7: 'per week' }[days] ?? `per ${days / 7} weeks`;
  return (
    <div class="pair">
      <Card title="Tokens" aside={per}>
        {periods.some(({ tokens }) => tokens > 0) ? (
          <PeriodBars periods={periods} field="tokens" tone="info" />
        ) : (
          <Empty hint="No client has reported its usage." />
        )}
      </Card>
      <Card title="Waste" aside={per}>
        {periods.some(({ waste }) => waste > 0) ? (
          <PeriodBars periods={periods} field="waste" tone="note" />
        ) : (
          <Empty hint="No tokens went on rereads, huge outputs, loops or spirals." />
        )}
      </Card>
    </div>
  );
}
