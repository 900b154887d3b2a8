import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** One line of the table: a figure of ours, and what it is held against in the same run. */
export interface Row {
  what: string;
  ours: number;
  baseline?: number;
  unit: 'ms' | 's' | 'MB' | '';
  /** A bound on ours ÷ baseline (on ours, without a baseline), or on baseline ÷ ours for `faster`. */
  target?: { atMost: number } | { atLeast: number } | { faster: number };
}

export function percentile(samples: number[], share: number): number {
  return (
    samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))] ?? Number.NaN
  );
}

export function median(samples: number[]): number {
  return percentile(samples, 0.5);
}

export async function timed(action: () => unknown): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

const WARM_UP_ROUNDS = 5;

/** The median time of each action. They take turns, so that a change in the machine's load falls on all alike. */
export async function race<Name extends string>(
  rounds: number,
  actions: Record<Name, (round: number) => unknown>,
): Promise<Record<Name, number>> {
  const names = Object.keys(actions) as Name[];
  const samples = names.map((): number[] => []);
  for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
    for (const [at, name] of names.entries()) samples[at]?.push(await timed(() => actions[name](round)));
  }
  const medians = samples.map((times) => median(times.slice(WARM_UP_ROUNDS)));
  return Object.fromEntries(names.map((name, at) => [name, medians[at]])) as Record<Name, number>;
}

/** Runs a command line through the shell, as the agents do, in an environment with nothing that slows Node's start. */
export async function shell(command: string, input = '', env: Record<string, string> = {}): Promise<void> {
  const child = spawn('sh', ['-c', command], {
    env: { PATH: process.env.PATH, ...env },
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  child.stdin.on('error', () => {}).end(input);
  const [code] = await once(child, 'exit');
  if (code !== 0) throw new Error(`${command} exited with ${code}`);
}

function figure(value: number, unit: string): string {
  return `${Number(value.toPrecision(3))}${unit && ` ${unit}`}`;
}

export function formatRow({ what, ours, baseline, unit, target }: Row): string {
  const isFaster = target !== undefined && 'faster' in target;
  const value = baseline === undefined ? ours : isFaster ? baseline / ours : ours / baseline;
  const suffix = baseline === undefined ? unit && ` ${unit}` : isFaster ? 'x faster' : 'x';
  const cells = [
    what,
    figure(ours, unit),
    ...(baseline === undefined ? ['', ''] : [figure(baseline, unit), value.toFixed(2) + suffix]),
  ];
  if (!target) return `| ${cells.join(' | ')} | |`;
  const bound = 'atMost' in target ? target.atMost : 'atLeast' in target ? target.atLeast : target.faster;
  const [sign, isMet] = 'atMost' in target ? ['≤', value <= bound] : ['≥', value >= bound];
  return `| ${cells.join(' | ')} | ${sign} ${bound}${suffix.replace(' faster', '')}${isMet ? '' : ', **missed**'} |`;
}

export const HEADER = '| | Waymark | Baseline | Ratio | Target |\n|---|--:|--:|--:|---|';
