import { remember } from '../../../base/recent.ts';
import { type Change, changeOf, isProseFile } from '../../../session/change.ts';
import { pushes, type Step } from '../../../session/step.ts';

/** `gh run view --log-failed` starts each line with the job, the step and the time. */
const FAILED_STEP = /^([^\t\n]+)\t([^\t\n]+)\t\ufeff?(\d{4}-\S+Z) /m;
const CHANGE_LIMIT = 40;
const ATTEMPT_LIMIT = 10;

/** A step of CI that keeps failing, with what was pushed against it. */
export interface CiStruggle {
  step: string;
  since: number;
  attempts: Change[][];
}

/** Follows the fixes whose only check is a push. */
export class CiRounds {
  /** The struggle, if the latest call showed that one more attempt has failed. */
  failed: CiStruggle | undefined;
  private struggle: CiStruggle | undefined;
  private changes: Change[] = [];
  private pushed: { tsMs: number; changes: Change[] } | undefined;

  observe(step: Step): void {
    this.failed = undefined;
    const change = this.struggle && changeOf(step);
    if (change?.files.some((file) => !isProseFile(file) && !file.startsWith('/')))
      remember(this.changes, change, CHANGE_LIMIT);
    if (pushes(step) && this.changes.length > 0) this.pushed = { tsMs: step.tsMs, changes: [...this.changes] };
    const asksLog = step.commands.some(({ words }) => words[0] === 'gh' && words.includes('--log-failed'));
    const [, job, name, time] = (asksLog && FAILED_STEP.exec(step.call.output ?? '')) || [];
    if (job && name && time) this.saw(name === 'UNKNOWN STEP' ? job : `${job} / ${name}`, Date.parse(time), step.seq);
  }

  private saw(step: string, ranMs: number, seq: number): void {
    const { struggle, pushed } = this;
    if (struggle?.step !== step) this.struggle = { step, since: seq, attempts: [] };
    else if (pushed && ranMs >= pushed.tsMs) {
      remember(struggle.attempts, pushed.changes, ATTEMPT_LIMIT);
      this.failed = struggle;
    } else return;
    this.changes = [];
    this.pushed = undefined;
  }
}
