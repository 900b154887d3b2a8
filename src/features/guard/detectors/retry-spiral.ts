import { posix } from 'node:path';
import type { Failure } from '../../../protocol/tool-call.ts';
import type { Finding } from '../../../protocol/verdict.ts';
import { type Change, filesOf, isSourceFile, isTestFile, toAttempt } from '../../../session/change.ts';
import { inert, NOTE_LIMIT, quote } from '../../../text/note-text.ts';
import { passCount } from '../../../tools/check.ts';
import { steady, UNSPECIFIC } from '../../../tools/signature.ts';
import { episodeKey } from '../keys.ts';
import { code, counted, errorText, latest } from '../phrases.ts';
import type { Detector } from '../scene.ts';
import { lastRun, type Run, type Struggle, shows } from '../state/fix-tracker.ts';

/** Two misses are ordinary debugging; a third says that the theory is wrong. */
const SAME_ERROR_ATTEMPTS = 3;
const SAME_FILE_ATTEMPTS = 3;
/** Whatever the errors and files, this many attempts without fewer failures are not converging. */
const TOTAL_ATTEMPTS = 5;
/** The agent gets this many more attempts after the first note before the firmer one. */
const GRACE_ATTEMPTS = 2;
/** A suite with this many passes is run for the whole project's sake, and a failure in it may be nobody's concern. */
const LARGE_SUITE = 50;
/** What is left of a note for the list of attempts. */
const TRIED_LIMIT = 230;

interface Spiral {
  /** The runs that each followed a failed attempt. */
  attempts: Run[];
  error: Failure;
  reason: 'error' | 'file' | 'total';
  file?: string;
}

/** The file and line that an error names. */
const placeOf = ({ message }: Failure): string | undefined => /[\w-]{1,80}\.[A-Za-z]{1,6}[:(]\d+/.exec(message)?.[0];

/** The first error is a new one in a new place: a test gets further, or a linter's list is being worked through. */
function movesOn(run: Run, earlier: Run[]): boolean {
  const [error] = run.check.failures;
  const place = error && placeOf(error);
  const isKnown = (old: Failure): boolean => old.signature === error?.signature || placeOf(old) === place;
  return place !== undefined && !earlier.some(({ check }) => check.failures.slice(0, 1).some(isKnown));
}

/** The attempts since the failures last fell, or moved on. */
function sinceProgress(runs: Run[]): Run[] {
  const advances = (run: Run, at: number): boolean =>
    at === 0 || run.check.failureCount < (runs[at - 1] as Run).check.failureCount || movesOn(run, runs.slice(0, at));
  return runs.slice(runs.findLastIndex(advances) + 1);
}

/** A message that only says that a test failed, or heads its details, can stand for a new fault each time. */
const isHeading = ({ message }: Failure): boolean => /(?: failed|exit status \d+|:)$/.test(message);

/** Whether a large suite's report names none of the files that were changed before it. */
function isBeside({ check, output, changes }: Run): boolean {
  const report = [output, ...check.failures.map(({ message }) => message)].join().toLowerCase();
  const isNamed = (path: string): boolean => report.includes(posix.parse(path).name.toLowerCase());
  return (passCount(output) ?? 0) >= LARGE_SUITE && filesOf(changes).length > 0 && !filesOf(changes).some(isNamed);
}

/** The attempts that an error has outlived, counted from when there were no more failures than there are now. */
function outlived(runs: Run[], error: Failure): Run[] {
  const last = runs.at(-1) as Run;
  const { failureCount, kind } = last.check;
  const showsIt = ({ check, output }: Run): boolean =>
    shows(check, error) && (!isHeading(error) || steady(output) === steady(last.output));
  const from = runs.findIndex((run) => showsIt(run) && run.check.failureCount <= failureCount);
  if (runs.slice(from).filter(showsIt).length < SAME_ERROR_ATTEMPTS) return [];
  const isStatic = kind !== 'test' && kind !== 'run';
  const touchesTests = (at: number): boolean => filesOf(runs[at]?.changes ?? []).some(isTestFile);
  // The edits before an error first shows count, since they may have been aimed at it as the user reported it. But a
  // compiler's error was made by them, and a test that is written before the code is changed is meant to fail.
  const madeIt = isStatic || runs.slice(0, from).some(showsIt) || touchesTests(from);
  const file = isStatic && failureCount > 1 ? placeOf(error)?.replace(/[:(]\d+$/, '') : undefined;
  // While other files are worked through, one of a compiler's errors only waits its turn.
  const isAimed = ({ files }: Change): boolean =>
    file === undefined || !files.every(isSourceFile) || files.length === 0 || files.some((path) => path.endsWith(file));
  return runs.slice(madeIt ? from + 1 : from).filter((run) => run.changes.some(isAimed) && !isBeside(run));
}

function findSpiral(runs: Run[]): Spiral | undefined {
  const { kind, failures = [], failureCount = 0 } = runs.at(-1)?.check ?? {};
  const [first] = failures;
  if (!first || failureCount < (runs.at(-2)?.check.failureCount ?? 0)) return undefined;
  // A compiler's complaints are worked through file by file, and one that waits its turn has outlived nothing.
  const cleared = runs
    .at(-2)
    ?.check.failures.some((old) => !failures.some(({ signature }) => signature === old.signature));
  if (cleared && failures.length > 1 && kind !== 'test') return undefined;
  // Runs that only say that they failed may each have failed for another reason.
  for (const error of failures.filter(({ type }) => type !== UNSPECIFIC)) {
    const attempts = outlived(runs, error);
    if (attempts.length >= SAME_ERROR_ATTEMPTS) return { attempts, error, reason: 'error' };
  }
  // A script stops at its first error, so a different error means that it got further.
  if (kind === 'run') return undefined;
  const attempts = sinceProgress(runs).filter((run) => !isBeside(run));
  const touching = (file: string): Run[] => attempts.filter(({ changes }) => filesOf(changes).includes(file));
  const file = filesOf(attempts.at(-1)?.changes ?? []).find((path) => touching(path).length >= SAME_FILE_ATTEMPTS);
  if (file) return { attempts, error: first, reason: 'file', file };
  return attempts.length >= TOTAL_ATTEMPTS ? { attempts, error: first, reason: 'total' } : undefined;
}

function describe({ attempts, error, reason, file = '' }: Spiral, command: string, tried: string): string {
  const [check, count, message] = [code(command), attempts.length, errorText(error.message)];
  if (reason === 'error') {
    return `${check} still fails the same way after ${count} attempts: ${message}. Tried: ${tried}. None removed the error, so its cause is probably outside these edits.`;
  }
  const where = reason === 'file' ? ` on ${inert(posix.basename(file), 40)}` : '';
  return `${check} still fails after ${count} attempts${where}, now with: ${message}. Tried: ${tried}. The failures have not got fewer, so the approach itself may be wrong.`;
}

function describeFirmly({ attempts, error }: Spiral, command: string, tried: string): string {
  const question = `${code(command)} keeps failing with ${errorText(error.message)}. I tried: ${tried}. Do you know what else could cause it, or should I take another approach?`;
  return `${attempts.length} attempts have now failed. Stop editing and ask the user: ${quote(question, NOTE_LIMIT)}`;
}

/** The spiral as it first showed, and at which run. */
export function onsetOf(runs: Run[]): (Spiral & { at: number }) | undefined {
  for (const at of runs.keys()) {
    const spiral = findSpiral(runs.slice(0, at + 1));
    if (spiral) return { ...spiral, at };
  }
  return undefined;
}

/** What there is to say of a struggle as it stands. */
export function spiralIn(struggle: Struggle): Finding | undefined {
  const { runs, since } = struggle;
  const spiral = findSpiral(runs);
  const onset = spiral && onsetOf(runs);
  if (!spiral || !onset) return undefined;
  // Errors that change are being worked through, which is no reason to stop and ask.
  const firm = spiral.reason === 'error' && runs.length - 1 - onset.at >= GRACE_ATTEMPTS;
  const { command } = lastRun(struggle).check;
  const summaries = counted(spiral.attempts.map(({ changes }) => toAttempt(changes).summary));
  return {
    cause: 'retry_spiral',
    sinceTsMs: spiral.attempts[0]?.changes[0]?.tsMs ?? runs[0]?.tsMs,
    key: episodeKey('spiral', onset.error.signature, since, Number(firm)),
    text: (firm ? describeFirmly : describe)(spiral, command, latest(summaries, TRIED_LIMIT - (firm ? 30 : 0))),
    evidence: [
      describe(spiral, command, latest(summaries, TRIED_LIMIT)),
      ...summaries.map((summary) => `failed: ${summary}`),
    ],
  };
}

/** Fix after fix has failed. It speaks once, and once more, firmly, if that goes on. */
export const retrySpiral: Detector = ({ event, agent }) =>
  event.type === 'tool' && agent.fixes.failed ? spiralIn(agent.fixes.failed) : undefined;
