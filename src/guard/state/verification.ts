import { covers, overlaps, type Scope, scopesOf } from '../../analysis/check-scope.ts';
import type { CheckResult } from '../../protocol/tool-call.ts';
import { changeOf, isProseFile, onlyComments } from './change.ts';
import { remember } from './recent.ts';
import type { Step } from './step.ts';

export interface Failing {
  seq: number;
  check: CheckResult;
  scopes: Scope[];
  /** Another check of its kind has passed since, on the same code, without running what failed. */
  bypassed?: true;
}

const FAILING_LIMIT = 10;
const FILE_LIMIT = 20;

/** What the checks of a session, those of its sub-agents included, have shown about the code as it now stands. */
export class Verification {
  /** Oldest first. */
  failing: Failing[] = [];
  /** The code edited since anything ran that may have tested it. */
  untested: string[] = [];
  lastEdit = 0;

  observe(step: Step): void {
    const { call, seq } = step;
    const code = call.editedPaths.filter((path) => !isProseFile(path) && !path.startsWith('/'));
    const change = code.length > 0 ? changeOf(step) : undefined;
    const tidies = step.commands.some(({ words }) => words[0] === 'rm');
    if (change && !onlyComments(change) && !tidies) {
      this.lastEdit = seq;
      for (const path of code) if (!this.untested.includes(path)) remember(this.untested, path, FILE_LIMIT);
    }
    const { check } = call;
    // A sub-agent, a script or a run in the background may have tested it unseen.
    const mayTest = check ? check.kind === 'run' && step.remedies.length === 0 : step.purposes.includes('test');
    if (check?.kind === 'test' || call.kind === 'delegate' || (mayTest && !call.isError)) this.untested = [];
    if (call.kind === 'delegate') this.failing = [];
    if (check && !step.missing) this.ran(check, seq);
  }

  private ran(check: CheckResult, seq: number): void {
    const scopes = scopesOf(check);
    const kinds = new Set(scopes.map(({ kind }) => kind));
    this.failing = this.failing.filter((earlier) => {
      // A script's failure counts only until something else has run.
      if (earlier.check.kind === 'run' || covers(scopes, earlier.scopes)) return false;
      if (!check.passed) return true;
      // Code that passes its tests has compiled.
      if (kinds.has('test') && earlier.check.kind === 'build') return false;
      if (!earlier.scopes.some(({ kind }) => kinds.has(kind))) return true;
      earlier.bypassed = true;
      return (
        this.lastEdit < earlier.seq &&
        !overlaps(
          scopes,
          earlier.scopes.filter(({ targets }) => targets.length > 0),
        )
      );
    });
    if (!check.passed) remember(this.failing, { seq, check, scopes }, FAILING_LIMIT);
  }
}
