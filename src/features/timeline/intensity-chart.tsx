import type { JSX } from 'preact';
import UPlot from 'uplot';
import { clock, percent } from '../../base/amounts.ts';
import { Chart } from '../../dashboard/page/parts/chart.tsx';
import { refine } from '../../dashboard/page/route.ts';
import type { CurvePoint } from './api.ts';

const MARKS = [
  { mark: 'passed', tone: 'good', name: 'Check passed', size: 7 },
  { mark: 'failed', tone: 'bad', name: 'Check failed', size: 7 },
  { mark: 'note', tone: 'note', name: 'Note', size: 9 },
] as const;

/** The axis counts entries rather than time, so that a lunch break does not flatten the session. */
export function IntensityChart({ curve }: { curve: CurvePoint[] }): JSX.Element {
  const data: UPlot.AlignedData = [
    curve.map(({ at }) => at),
    curve.map(({ intensity }) => intensity),
    ...MARKS.map(({ mark }) =>
      curve.map((point) => (point.mark !== mark ? null : mark === 'note' ? 1 : point.intensity)),
    ),
  ];
  const timeAt = (place: number): string => {
    const point = curve.find(({ at }) => at >= place);
    return point ? clock(point.tsMs) : '';
  };
  function describe(index: number): string {
    const { tsMs = 0, intensity = 0, mark } = curve[index] ?? {};
    const name = MARKS.find((known) => known.mark === mark)?.name;
    return [clock(tsMs), percent(intensity), name].filter(Boolean).join(' · ');
  }
  return (
    <Chart
      label="How stuck the agent looked, step by step"
      height={132}
      data={data}
      options={(colour) => ({
        scales: { x: { time: false }, y: { range: [-0.06, 1.06] } },
        series: [
          {},
          { stroke: colour('muted'), fill: colour('muted', '10%'), width: 1.5, points: { show: false } },
          ...MARKS.map(({ mark, tone, size }) => ({
            // A note stands on a stem, clear of the check that led to it.
            paths: mark === 'note' ? UPlot.paths.bars?.({ size: [1, 1.5] }) : () => null,
            fill: colour(tone, '45%'),
            width: 0,
            points: { show: true, size: size + 2, width: 1, fill: colour(tone), stroke: colour('surface') },
          })),
        ],
        x: { space: 120, values: (_, ticks) => ticks.map(timeAt) },
        y: { splits: [0, 0.5, 1], values: (_, ticks) => ticks.map((tick) => percent(tick)) },
      })}
      describe={describe}
      onPick={(index) => refine({ focus: curve[index]?.id, grows: undefined })}
      legend={MARKS.map(({ tone, name }) => [tone, name])}
    />
  );
}
