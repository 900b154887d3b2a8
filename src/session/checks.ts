import { union } from 'es-toolkit';
import { remember } from '../base/recent.ts';
import type { CheckResult } from '../protocol/tool-call.ts';
import { passCount } from '../tools/check.ts';
import { covers, INLINE, overlaps, type Scope } from '../tools/check-scope.ts';
import { NOT_INSTALLED } from '../tools/failures.ts';
import { isCheck, isRemedy } from '../tools/programs.ts';
import type { SimpleCommand } from '../tools/shell.ts';
import { shellEdits } from '../tools/shell-edits.ts';
import { isCrash } from '../tools/signature.ts';
import { type Change, changeOf, isProseFile, isSourceFile, onlyComments, onlyProbes, undoes } from './change.ts';
import type { Step } from './step.ts';

export interface Failing {
  seq: number;
  tsMs: number;
  agentId?: string;
  check: CheckResult;
  scopes: Scope[];
  /** How many commands since were no check, change or commit. */
  laterCommands: number;
  /** Another check of its kind has passed since, on the same code, without running what failed. */
  bypassed?: true;
  /** It could not start, was one of several runs in a call, or the code has since been changed and built or tested. */
  isOutdated?: boolean;
}

const FAILING_LIMIT = 10;
const FILE_LIMIT = 20;
const UNNAMED = 'a file';
/** Tools that run something of their own: a server's, a skill, or a look at a job in the background. */
const RUNNING_TOOL = /mcp|skill|exec|monitor|output|stdin|workflow|browser|sendmessage/i;
/** Brings back a file from git or from a spare copy. */
const RESTORES =
  /^git (?:restore |checkout (?:.*-- |\S*\.[a-z]{1,5}$)|apply (?:-R|--reverse) )|^(?:cp|mv) (?:-\w+ )?(?:\/(?:private\/)?(?:tmp|var\/folders)\/\S+|\S+\.(?:bak|orig)|\$\S+) /;
const ASKS_CI = /^(?:gh (?:run|pr checks)|glab ci|curl|http)\b/;

/** Whether a call may have run the code in a way that gives no result here. */
function mayRunUnseen({ call, commands, purposes, commit }: Step): boolean {
  if (call.kind !== 'shell') return call.kind === 'delegate' || (call.kind === 'other' && RUNNING_TOOL.test(call.name));
  if (call.isError && !call.failed) return false;
  // Git's own report comes first unless a hook spoke before it.
  const ranHooks = commit !== undefined && /^\s*(?!\[\S+ (?:\S+ )?[\da-f]{7,}\])\S/.test(call.output ?? '');
  const runs = (command: (typeof commands)[number], at: number): boolean =>
    ASKS_CI.test(command.words.slice(0, 3).join(' ')) ||
    (purposes[at] === 'test' && !call.check) ||
    (purposes[at] === 'run' && !isRemedy(command) && commands[at - 1]?.joint !== '|' && call.editedPaths.length === 0);
  return ranHooks || commands.some(runs);
}

const restores = ({ words }: SimpleCommand): boolean => RESTORES.test(words.join(' '));

/** A call that changes the code after its check has failed on code that is no longer there, mostly on purpose. */
function editsAfterCheck({ call, commands, purposes }: Step): boolean {
  const at = purposes.findIndex((purpose) => isCheck(purpose) && purpose !== 'run');
  const later = call.check?.passed === false && at >= 0 ? commands.slice(at + 1) : [];
  return later.some(restores) || shellEdits(later).some(isSourceFile);
}

/** One check run twice in a call, as to see it pass and then fail on purpose. Nobody can say which run counts. */
function repeatsCheck({ scopes }: Step): boolean {
  return new Set(scopes.map((scope) => JSON.stringify(scope))).size < scopes.length;
}

/** What the checks of a session, those of its sub-agents included, have shown about the code as it now stands. */
export class Checks {
  /** Oldest first. */
  failing: Failing[] = [];
  /** The source files edited since anything ran that may have tested them. */
  untested: string[] = [];
  untestedSinceTsMs = 0;
  /** Those edits only answered a linter, after the tests had passed. */
  isOnlyPolished = false;
  lastEdit = 0;
  lastCommit = 0;
  /** The latest run of a test, build, lint or type check. */
  last: { seq: number; check: CheckResult } | undefined;
  /** The first commands that built, linted or type-checked the code since its last edit. */
  sinceEdit: string[] = [];
  lastTestPass = 0;
  /** The latest check that ran on other code than the work's: stashed, broken for the one call, or edited since. */
  lastAside = 0;
  /** The latest call that left the code as it was when the tests last passed. */
  lastPutBack = 0;
  /** The latest result of a slow check that began before the last edit. */
  lastOutdated = 0;
  /** When the commands that are still running began. */
  private started: { id: string; seq: number }[] = [];
  /** While the work is stashed, checks run on the code as it was without it. */
  private stashed = false;
  /** The changes since the tests last passed, less those taken back. Undefined until they have passed. */
  private sincePass: Change[] | undefined;

  /** Whether anything could speak against a claim of success. */
  get isInDoubt(): boolean {
    return this.failing.length + this.untested.length > 0;
  }

  observe(step: Step): void {
    this.follow(step);
    // Code that was broken to see a test fail, and then put back, is the code that passed.
    if (!this.putsBack(step)) return;
    this.failing = this.failing.filter(({ seq }) => seq < this.lastTestPass);
    this.untested = [];
    this.lastPutBack = step.seq;
  }

  /** Whether a call leaves the code as it was when the tests last passed. */
  private putsBack(step: Step): boolean {
    if (this.lastTestPass === step.seq) {
      this.sincePass = [];
      return false;
    }
    if (!this.sincePass) return false;
    if (step.commands.some(restores)) {
      this.sincePass = [];
      return true;
    }
    const change = step.call.editedPaths.length > 0 ? changeOf(step) : undefined;
    if (!change) return false;
    const kept = this.sincePass.filter((earlier) => !undoes(change, earlier));
    if (kept.length === this.sincePass.length) remember(kept, change, FILE_LIMIT);
    this.sincePass = kept;
    return kept.length === 0;
  }

  private follow(step: Step): void {
    const { call, seq, tsMs } = step;
    const paths = call.kind === 'edit' && call.editedPaths.length === 0 ? [UNNAMED] : call.editedPaths;
    const code = paths.filter((path) => !isProseFile(path) && !path.startsWith('/'));
    const change = code.length > 0 ? changeOf(step) : undefined;
    const tidies = step.commands.some(({ words }) => words[0] === 'rm');
    if (change && !onlyComments(change) && !(change.newText !== undefined && onlyProbes(change)) && !tidies) {
      this.lastEdit = seq;
      this.sinceEdit = [];
      this.stashed = false;
      if (this.untested.length === 0) {
        this.untestedSinceTsMs = tsMs;
        this.isOnlyPolished =
          this.lastTestPass > 0 && this.last?.check.passed === false && this.last.check.kind !== 'test';
      }
      const sources = code.filter((path) => (path === UNNAMED || isSourceFile(path)) && !this.untested.includes(path));
      if (!step.commands.some(({ words }) => words[0] === 'git'))
        for (const path of sources) remember(this.untested, path, FILE_LIMIT);
    }
    if (step.commit) this.lastCommit = seq;
    if (call.kind === 'shell' && !change && !step.commit && !call.check)
      for (const earlier of this.failing) earlier.laterCommands += 1;
    if (this.beganBeforeEdit(step)) this.lastOutdated = seq;
    if (this.looksAtOldCode(step) || editsAfterCheck(step) || (this.lastOutdated === seq && call.failed)) {
      this.lastAside = seq;
      return;
    }
    const { check } = call;
    const isOutdated = call.misuse !== undefined || check?.failures.some(({ message }) => NOT_INSTALLED.test(message));
    const ranTests =
      check &&
      !isOutdated &&
      (step.scopes.some(({ kind }) => kind === 'test') || Boolean(passCount(call.output ?? '')));
    if (ranTests && check.passed) this.lastTestPass = seq;
    const isUnseen = mayRunUnseen(step);
    if (ranTests || isUnseen) this.untested = [];
    // A failure stands only while it is the last word. An unknown result may be the pass that ended it.
    const mayHavePassed = ({ seq: failedAt, check: { kind } }: Failing): boolean =>
      (this.lastEdit > failedAt || call.unfinished === true) &&
      (check
        ? check.kind === 'run' && ranTests && check.passed
        : step.purposes.includes(kind) || (isUnseen && !step.purposes.includes('run'))) === true;
    this.failing = this.failing.filter((earlier) => call.kind !== 'delegate' && !mayHavePassed(earlier));
    if (check && check.kind !== 'run') this.last = { seq, check };
    if (check && check.kind !== 'run' && !ranTests) this.sinceEdit = union(this.sinceEdit, [check.command]).slice(0, 2);
    if (check && !step.missing)
      this.ran({
        seq,
        tsMs,
        agentId: step.agentId,
        laterCommands: 0,
        check,
        scopes: step.scopes,
        isOutdated: isOutdated || repeatsCheck(step),
      });
  }

  private beganBeforeEdit({ call, seq }: Step): boolean {
    const id = call.id?.replace(/:(?:start|end)$/, '');
    if (id && call.unfinished && call.kind === 'shell') remember(this.started, { id, seq }, FAILING_LIMIT);
    return call.check !== undefined && this.started.some((start) => start.id === id && start.seq < this.lastEdit);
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
    const crashed = check.failures.some(isCrash);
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
