import { posix } from 'node:path';
import { remember } from '../../../base/recent.ts';
import { oneLine } from '../../../base/text.ts';
import type { CheckResult, Failure } from '../../../protocol/tool-call.ts';
import { type Change, changeOf, isProseFile, onlyProbes, onlyTests } from '../../../session/change.ts';
import type { Checks } from '../../../session/checks.ts';
import type { Step } from '../../../session/step.ts';
import { passCount } from '../../../tools/check.ts';
import { covers, overlaps, type Scope, scopesOf } from '../../../tools/check-scope.ts';
import { guessFailure } from '../../../tools/failures.ts';
import { isCheck } from '../../../tools/programs.ts';
import { isPolling } from '../polling.ts';

/** A failing run of a check, with the attempt that led to it. */
export interface Run {
  seq: number;
  tsMs: number;
  check: CheckResult;
  /** Clipped, as the journal keeps it. */
  output: string;
  changes: Change[];
  /** False for a call that is followed like a check without being one. */
  isCheck: boolean;
}

/** One check, from its first failure until it passes. */
export interface Struggle {
  /** Where the count started, which names the episode. */
  since: number;
  scopes: Scope[];
  /** Never empty. A run that follows no change replaces the one before it. */
  runs: Run[];
  /** The changes since the last run: an attempt whose outcome is pending. */
  pending: Change[];
  /** The first run since then whose result is unknown. */
  unsureAfter?: number;
}

/** A struggle that a pass has just ended. */
export interface Victory {
  struggle: Struggle;
  /** Whether the pass ran all that had failed, and so shows that the pending attempt was the fix. */
  proven: boolean;
}

const STRUGGLE_LIMIT = 6;
const RUN_LIMIT = 20;
/** After this many changes without another run, the agent has gone on to something else. */
const CHANGE_LIMIT = 40;

/** Prose and scratch files are no attempt at anything. */
const isAside = (path: string): boolean => isProseFile(path) || /^\/(?:private\/)?(?:tmp|var\/folders)\//.test(path);

export const lastRun = ({ runs }: Struggle): Run => runs.at(-1) as Run;

export function shows({ failures }: CheckResult, { signature }: Failure): boolean {
  return failures.some((failure) => failure.signature === signature);
}

/** Any call but a look at something can be what an agent tries to get working, such as a request or a commit. */
function asCheck(step: Step): CheckResult | undefined {
  const { call, commands, purposes } = step;
  // What a running command prints is told again with its result.
  if (/stdin/.test(call.name)) return undefined;
  if (step.missing || step.stopped || (!call.check && purposes.some(isCheck))) return undefined;
  if (
    call.check ||
    call.kind === 'edit' ||
    call.kind === 'read' ||
    call.kind === 'search' ||
    isPolling(step, undefined)
  )
    return call.check;
  const requests = commands.some(({ words }) => words[0] === 'curl');
  if (call.kind === 'shell' && !requests && !purposes.includes('chore')) return undefined;
  const command = oneLine(call.kind === 'shell' ? (call.command ?? '') : call.name, 200);
  const failures = call.failed ? [guessFailure((call.output ?? '').split('\n'))] : [];
  return { kind: 'run', command, passed: !call.failed, failures, failureCount: failures.length };
}

/** Tests were added and fail, as they should before the code is written. */
function addsTests(changes: Change[], before: CheckResult, after: CheckResult): boolean {
  return onlyTests(changes) && after.failureCount > before.failureCount;
}

/** As many tests fail but more pass than ever, as when a run stops at its first failure or the work is on other tests. */
function passesMore(runs: Run[], { check, output }: Run): boolean {
  const alike = runs.filter((run) => run.check.command === check.command && passCount(run.output) !== undefined);
  const passes = passCount(output) ?? 0;
  return (
    alike.at(-1)?.check.failureCount === check.failureCount &&
    alike.every((run) => passes > (passCount(run.output) ?? 0))
  );
}

/** Whether a narrower check ran every file or test that a run named as failing. */
function rerunsFailures(scopes: Scope[], { check, output }: Run): boolean {
  const named = output.split('\n').filter((line) => /^\s*(?:FAIL(?:ED)?|--- FAIL:)\s+\S/.test(line));
  const targets = scopes.filter(({ kind }) => kind === check.kind).flatMap((scope) => scope.targets);
  return named.length > 0 && targets.length > 0 && named.every((line) => targets.every((name) => line.includes(name)));
}

/** Whether the same tools ran again all that a call had run, any part of which may be what failed. */
function rerunsAll(scopes: Scope[], failed: Scope[]): boolean {
  const isRerun = (scope: Scope): boolean =>
    covers(
      scopes.filter(({ tool }) => tool === scope.tool),
      [scope],
    );
  return failed.length > 0 && failed.every(isRerun);
}

/** Follows one agent's failing checks and what it tries against each. */
export class FixTracker {
  struggles: Struggle[] = [];
  /** What the latest step did: the struggle that it failed in, and those that it ended. */
  failed: Struggle | undefined;
  won: Victory[] = [];
  private sinceCheck: Change[] = [];

  observe(step: Step, { lastAside, lastOutdated, lastPutBack, lastTestPass }: Checks): void {
    this.failed = undefined;
    this.won = [];
    if (lastPutBack === step.seq) {
      // What failed since the tests last passed was provoked, or is over.
      this.struggles = this.struggles.filter(({ runs: [first] }) => (first?.seq ?? 0) < lastTestPass);
      this.sinceCheck = [];
    }
    if (lastAside === step.seq) return;
    const change = changeOf(step);
    if (change && !onlyProbes(change) && !(change.files.length > 0 && change.files.every(isAside))) {
      for (const changes of [this.sinceCheck, ...this.struggles.map(({ pending }) => pending)]) {
        remember(changes, change, CHANGE_LIMIT);
      }
    }
    if (step.call.check?.kind === 'run') this.setAside(step.scopes);
    // A run with an unknown result may have passed, so what is changed after it cannot be credited.
    for (const struggle of step.call.check || step.stopped ? [] : this.struggles)
      if (struggle.pending.length > 0 && step.purposes.includes(lastRun(struggle).check.kind))
        struggle.unsureAfter ??= step.seq;
    this.struggles = this.struggles.filter(({ pending }) => pending.length < CHANGE_LIMIT);
    const check = step.call.failed || this.struggles.length > 0 ? asCheck(step) : undefined;
    if (check?.passed) this.pass(check, step, lastOutdated !== step.seq);
    else if (check)
      this.fail(
        {
          seq: step.seq,
          tsMs: step.tsMs,
          check,
          output: step.call.output ?? '',
          changes: [],
          isCheck: step.call.check !== undefined,
        },
        step.call.check ? step.scopes : scopesOf(step.commands, check),
      );
    if (step.call.check && (step.call.failed || step.call.check.kind !== 'run')) this.sinceCheck = [];
  }

  /** A new task starts every count afresh. The failures stay known, since the task may be to fix them. */
  restart(since: number): void {
    this.sinceCheck = [];
    for (const struggle of this.struggles) {
      const [first = lastRun(struggle), ...rest] = struggle.runs.filter(({ seq }) => seq >= since);
      const pending = struggle.pending.filter(({ seq }) => seq >= since);
      Object.assign(struggle, { since, pending, runs: [{ ...first, changes: [] }, ...rest] });
    }
  }

  /** Writing a new script and running it is an experiment, and no attempt against another check. */
  private setAside(script: Scope[]): void {
    const isScript = (file: string): boolean => script.some(({ targets }) => targets[1] === posix.basename(file));
    for (const struggle of this.struggles.filter(({ scopes }) => !overlaps(script, scopes))) {
      struggle.pending = struggle.pending.filter(({ files }) => files.length === 0 || !files.every(isScript));
    }
  }

  private pass(check: CheckResult, { scopes }: Step, ranLastEdit: boolean): void {
    const isSame = (struggle: Struggle): boolean => lastRun(struggle).check.command === check.command;
    this.won = this.struggles
      .filter((struggle) => isSame(struggle) || overlaps(scopes, struggle.scopes))
      .map((struggle) => ({
        struggle,
        proven:
          ranLastEdit &&
          (isSame(struggle) || rerunsAll(scopes, struggle.scopes) || rerunsFailures(scopes, lastRun(struggle))),
      }));
    this.struggles = this.struggles.filter((struggle) => !this.won.some((victory) => victory.struggle === struggle));
  }

  private fail(run: Run, scopes: Scope[]): void {
    const struggle =
      this.struggles.findLast((open) => run.check.failures.some((failure) => shows(lastRun(open).check, failure))) ??
      this.struggles.findLast((open) => overlaps(scopes, open.scopes));
    if (!struggle) {
      const changes = run.check.kind === 'run' ? [] : this.sinceCheck;
      this.failed = { since: run.seq, scopes, runs: [{ ...run, changes }], pending: [] };
      remember(this.struggles, this.failed, STRUGGLE_LIMIT);
      return;
    }
    const { pending } = struggle;
    const before = lastRun(struggle);
    if (addsTests(pending, before.check, run.check) || passesMore(struggle.runs, run)) struggle.runs = [run];
    else if (pending.length > 0) remember(struggle.runs, { ...run, changes: pending }, RUN_LIMIT);
    else struggle.runs.splice(-1, 1, { ...run, changes: before.changes });
    struggle.scopes = scopes;
    struggle.pending = [];
    struggle.unsureAfter = undefined;
    this.failed = struggle;
  }
}
