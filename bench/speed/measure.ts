import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { sumBy } from 'es-toolkit';
import { quote } from 'shell-quote';

/** One line of the table: a figure of ours, and what it is held against in the same run. */
export interface Row {
  what: string;
  ours: number;
  baseline?: number;
  /** The first time, when what it needs is not yet in memory. */
  first?: number;
  unit: 'ms' | 's' | 'MB' | '';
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

const WARM_UP_ROUNDS = 1;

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

export const nodeStart = (): Promise<void> => shell(quote([process.execPath, '-e', '']));

/** The resident memory of some processes together. */
export function megabytesOf(pids: number[]): number {
  const sizes = `${execFileSync('ps', ['-o', 'rss=', '-p', pids.join(',')])}`.trim().split(/\s+/);
  return sumBy(sizes, (kilobytes) => Number(kilobytes) / 1024);
}

export function formatRow({ what, ours, baseline, first, unit }: Row): string {
  const compared = baseline === undefined ? ['', ''] : [figure(baseline, unit), `${(ours / baseline).toFixed(2)}x`];
  return `| ${[what, figure(ours, unit), ...compared, first === undefined ? '' : figure(first, unit)].join(' | ')} |`;
}

export const HEADER = '| | Waymark | Baseline | Ratio | First time |\n|---|--:|--:|--:|--:|';
