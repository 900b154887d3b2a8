import type { JSX } from 'preact';
import { DAY_MS } from '../../../base/amounts.ts';
import { hrefWith, type Route } from '../route.ts';
import { Empty, NothingYet } from './basics.tsx';
import { Choice } from './controls.tsx';

const PERIODS = { 1: 'Last day', 7: 'Last week', 30: 'Last month', 365: 'Last year' };

export function PeriodChoice({ route }: { route: Route }): JSX.Element {
  return <Choice route={route} name="days" label="Any time" options={Object.entries(PERIODS)} />;
}

export function sinceOf({ query: { days = '' } }: Route): number | undefined {
  return Object.hasOwn(PERIODS, days) ? Date.now() - Number(days) * DAY_MS : undefined;
}

/** Stands in for a report without sessions. Of a period, it cannot say that there is no history. */
export function NothingThen({ route }: { route: Route }): JSX.Element {
  if (sinceOf(route) === undefined) return <NothingYet />;
  return (
    <Empty title="No session was active in this period">
      <a href={hrefWith({ days: undefined })}>Show any time</a>
    </Empty>
  );
}
