import type { Command } from 'commander';
import { plural } from '../../base/amounts.ts';
import { UserError } from '../../base/errors.ts';
import { command, daemon, withScope } from '../../cli/action.ts';
import { confirm } from '../../cli/confirm.ts';
import { asText, print, progress } from '../../cli/output.ts';
import type { Params } from '../../protocol/methods.ts';
import { type SessionOptions, sessionsOf, withDays } from '../history/options.ts';
import type { DistillPlan, DistillReport } from './api.ts';
import { presentPlan, presentReport, progressLine } from './present.ts';

const POLL_MS = 500;

async function planFor(selection: Params<'distill'>): Promise<DistillPlan> {
  const line = progress();
  try {
    for (;;) {
      const plan = await daemon.request('distillPlan', selection);
      if (plan.owed === 0) return plan;
      line.update(`Reading on this machine first: ${plural(plan.owed, 'capsule')} left`);
    }
  } finally {
    line.done();
  }
}

async function run(selection: Params<'distill'>): Promise<DistillReport> {
  const line = progress();
  const show = (report: DistillReport | null): unknown => report && line.update(progressLine(report));
  const timer = setInterval(() => daemon.request('distillProgress', {}).then(show, () => {}), POLL_MS);
  try {
    return await daemon.request('distill', selection);
  } finally {
    clearInterval(timer);
    line.done();
  }
}

async function distill(options: SessionOptions & { yes?: boolean }): Promise<void> {
  const selection = sessionsOf(options);
  const plan = await planFor(selection);
  const mayRun = options.yes || process.stdin.isTTY;
  if (options.json && !mayRun) return print(options, plan, presentPlan);
  (options.json ? process.stderr : process.stdout).write(`${asText(presentPlan(plan))}\n`);
  if (plan.sessions === 0 && !options.json) return;
  if (!mayRun) return void process.stdout.write('\nNothing was sent. Add --yes to go ahead.\n');
  if (!options.yes && plan.sessions > 0 && !(await confirm('Go ahead?'))) return;
  const report = await run(selection);
  print(options, report, presentReport);
  if (report.stopped) throw new UserError(report.stopped);
  if (report.left > 0) process.exitCode = 1;
}

export function addDistillCommand(program: Command): void {
  const examples = ['distill', 'distill --all --days 30 --yes'];
  const description = 'have the LLM turn past sessions into facts, after showing the cost';
  withDays(withScope(command(program, 'distill', description, ...examples)))
    .option('--yes', 'do not ask first')
    .action(distill);
}
