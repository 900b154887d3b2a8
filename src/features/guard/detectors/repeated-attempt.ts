import { day } from '../../../base/text.ts';
import { type Change, changeOf, toAttempt, undoes } from '../../../session/change.ts';
import { toStep } from '../../../session/step.ts';
import { inert } from '../../../text/note-text.ts';
import { isSpecific } from '../../../tools/signature.ts';
import { episodeKey } from '../keys.ts';
import { code, errorText } from '../phrases.ts';
import type { Detector } from '../scene.ts';
import { lastRun, type Run, type Struggle, shows } from '../state/fix-tracker.ts';
import { onsetOf } from './retry-spiral.ts';

const NAME_LIMIT = 30;

/** Whether the pending changes make an attempt again. Taking back an earlier attempt was not part of it. */
function repeats(pending: Change[], run: Run, before: Run[]): boolean {
  const undone = before.flatMap(({ changes }) => changes);
  const essential = run.changes.filter((change) => !undone.some((earlier) => undoes(change, earlier)));
  const isMade = (change: Change): boolean => pending.some(({ print }) => print === change.print);
  if (!essential.some(({ print }) => print === pending.at(-1)?.print) || !essential.every(isMade)) return false;
  // Anything new beside it makes it a new attempt, as when an install is run again after an edit.
  const known = [...undone, ...run.changes];
  return pending.every((change) => known.some((earlier) => earlier.print === change.print || undoes(change, earlier)));
}

function failedBefore(struggle: Struggle, pending: Change[]): Run | undefined {
  const { runs } = struggle;
  const { failures, failureCount } = lastRun(struggle).check;
  return runs.find(
    (run, at) =>
      run.check.failureCount >= failureCount &&
      failures.some((failure) => shows(run.check, failure)) &&
      repeats(pending, run, runs.slice(0, at)),
  );
}

/** A change is being made that has already failed against the error at hand, in this session or another. */
export const repeatedAttempt: Detector = ({ event, agent, session, pastFixes, capsulesOfFixes }) => {
  if ((event.type !== 'tool' && event.type !== 'before-tool') || agent.fixes.struggles.length === 0) return undefined;
  const step = event.type === 'tool' ? session.step : toStep(event);
  const change = step && changeOf(step);
  if (!change) return undefined;
  for (const struggle of agent.fixes.struggles) {
    const pending = event.type === 'tool' ? struggle.pending : [...struggle.pending, change];
    const { command, failures } = lastRun(struggle).check;
    const [error] = failures;
    // Trying a script by hand repeats its set-up commands each time.
    if (change.files.length === 0 && (lastRun(struggle).check.kind === 'run' || change.detail.startsWith('git ')))
      continue;
    if (!error || !lastRun(struggle).isCheck || step?.call.check || pending.at(-1)?.print !== change.print) continue;
    const run = failedBefore(struggle, pending);
    const { summary, print } = toAttempt(run ? [change] : pending);
    const past = isSpecific(error) ? pastFixes(error.signature) : [];
    const elsewhere = past.some(({ fix }) => fix)
      ? undefined
      : past.findLast(({ failed }) => failed.some((attempt) => attempt.print === print));
    if (!run && !elsewhere) continue;
    const by = elsewhere?.origin ? ` by ${inert(elsewhere.origin.author, NAME_LIMIT)}, a teammate` : '';
    const when = run || !elsewhere ? 'earlier in this session' : `on ${day(elsewhere.tsMs)}${by}`;
    return {
      cause: 'retry_spiral',
      sinceTsMs: (run ?? lastRun(struggle)).tsMs,
      recordIds: elsewhere && !run ? [elsewhere.id] : undefined,
      // It has the spiral's subject, so that one thumbs down quiets both.
      key: episodeKey('spiral', (onsetOf(struggle.runs)?.error ?? error).signature, struggle.since, change.print),
      text: `This change was already tried ${when}: ${summary}. ${code(command)} still failed after it with: ${errorText(error.message)}. Making it again is unlikely to end differently.`,
      evidence: [`${command}: ${error.message}`, `failed before: ${summary}`],
      capsuleIds: elsewhere && !run ? capsulesOfFixes([elsewhere]) : undefined,
    };
  }
  return undefined;
};
