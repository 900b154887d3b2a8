import type { JSX } from 'preact';
import { DAY_MS } from '../format.ts';
import type { Route } from '../route.ts';
import { Choice } from './controls.tsx';

const PERIODS = { 1: 'Last day', 7: 'Last week', 30: 'Last month', 365: 'Last year' };

export function PeriodChoice({ route }: { route: Route }): JSX.Element {
  return <Choice route={route} name="days" label="Any time" options={Object.entries(PERIODS)} />;
}

export function sinceOf({ query: { days = '' } }: Route): number | undefined {
  return days in PERIODS ? Date.now() - Number(days) * DAY_MS : undefined;
}
