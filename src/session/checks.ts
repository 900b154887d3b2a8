import { remember } from '../base/recent.ts';
import type { CheckResult } from '../protocol/tool-call.ts';
import { passCount } from '../tools/check.ts';
import { covers, INLINE, overlaps, type Scope } from '../tools/check-scope.ts';
import { NOT_INSTALLED } from '../tools/failures.ts';
import { isCheck } from '../tools/programs.ts';
import { changeOf, isProseFile, onlyComments } from './change.ts';
import type { Step } from './step.ts';

export interface Failing {
  seq: number;
  tsMs: number;
  check: CheckResult;
  scopes: Scope[];
  /** Another check of its kind has passed since, on the same code, without running what failed. */
  bypassed?: true;
  /** It could not start, or the code has since been changed and built or tested, so it no longer tells against "done". */
  isOutdated?: boolean;
}

const FAILING_LIMIT = 10;
const FILE_LIMIT = 20;

/** What the checks of a session, those of its sub-agents included, have shown about the code as it now stands. */
export class Checks {
  /** Oldest first. */
  failing: Failing[] = [];
  /** The code edited since anything ran that may have tested it. */
  untested: string[] = [];
  untestedSinceTsMs = 0;
  lastEdit = 0;
  /** The latest run of a test, build, lint or type check. */
  last: { seq: number; check: CheckResult } | undefined;
  private lastTestPass = 0;
  /** While the work is stashed, checks run on the code as it was without it. */
  private stashed = false;

  /** Whether anything could speak against a claim of success. */
  get isInDoubt(): boolean {
    return this.failing.length + this.untested.length > 0;
  }

  observe(step: Step): void {
    const { call, seq, tsMs } = step;
    const paths = call.kind === 'edit' && call.editedPaths.length === 0 ? ['a file'] : call.editedPaths;
    const code = paths.filter((path) => !isProseFile(path) && !path.startsWith('/'));
    const change = code.length > 0 ? changeOf(step) : undefined;
    const tidies = step.commands.some(({ words }) => words[0] === 'rm');
    if (change && !onlyComments(change) && !tidies) {
      this.lastEdit = seq;
      this.stashed = false;
      if (this.untested.length === 0) this.untestedSinceTsMs = tsMs;
      for (const path of code) if (!this.untested.includes(path)) remember(this.untested, path, FILE_LIMIT);
    }
    if (this.looksAtOldCode(step)) return;
    const { check } = call;
    const isOutdated = check?.failures.some(({ message }) => NOT_INSTALLED.test(message));
    const ranTests =
      check && !isOutdated && (step.scopes.some(({ kind }) => kind === 'test') || passCount(call.output ?? ''));
    if (ranTests && check.passed) this.lastTestPass = seq;
    // A sub-agent, a script or a run in the background may have tested it unseen.
    const mayTest = check ? check.kind === 'run' && step.remedies.length === 0 : step.purposes.includes('test');
    if (ranTests || call.kind === 'delegate' || (mayTest && !call.isError)) this.untested = [];
    if (call.kind === 'delegate') this.failing = [];
    if (check && check.kind !== 'run') this.last = { seq, check };
    if (check && !step.missing) this.ran({ seq, tsMs, check, scopes: step.scopes, isOutdated });
  }

  private looksAtOldCode({ commands, purposes }: Step): boolean {
    let old = false;
    for (const [at, { words }] of commands.entries()) {
      const line = words.slice(0, 3).join(' ');
      if (/^git stash(?: push| save| -.*)?$/.test(line)) this.stashed = true;
      if (/^git stash (?:pop|apply|drop)$/.test(line)) this.stashed = false;
      if (isCheck(purposes[at] ?? 'inspect')) old = this.stashed;
    }
    return old;
  }

  /** Once the tests pass, a one-off script or a run that ends without a crash is a trial of bad input or of the machine. */
  private isTrial({ check, scopes }: Failing): boolean {
    if (check.kind !== 'run' || this.lastTestPass <= this.lastEdit) return false;
    const crashed = check.failures.some(({ type }) => /.(?:Error|Exception)$|^panic$/.test(type));
    return !crashed || scopes.some(({ targets }) => targets.includes(INLINE));
  }

  private ran(run: Failing): void {
    const { check, scopes } = run;
    const kinds = new Set(scopes.map(({ kind }) => kind));
    this.failing = this.failing.filter((earlier) => {
      // A script's failure counts only until something else has run.
      if (earlier.check.kind === 'run' || covers(scopes, earlier.scopes)) return false;
      if (!check.passed) return true;
      // Code that passes its tests has compiled.
      if (kinds.has('test') && earlier.check.kind === 'build') return false;
      if (!earlier.scopes.some(({ kind }) => kinds.has(kind))) {
        const isProved = this.lastEdit > earlier.seq && (kinds.has('test') || kinds.has('build'));
        earlier.isOutdated ||= isProved && earlier.check.kind !== 'test';
        return true;
      }
      earlier.bypassed = true;
      return (
        this.lastEdit < earlier.seq &&
        !overlaps(
          scopes,
          earlier.scopes.filter(({ targets }) => targets.length > 0),
        )
      );
    });
    if (!check.passed && !this.isTrial(run)) remember(this.failing, run, FAILING_LIMIT);
  }
}
