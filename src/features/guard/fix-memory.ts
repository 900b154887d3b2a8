import { posix } from 'node:path';
import { hash } from '../../base/hash.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { Failure } from '../../protocol/tool-call.ts';
import { type Change, filesOf, isSourceFile, toAttempt, undoes } from '../../session/change.ts';
import { INLINE } from '../../tools/check-scope.ts';
import { isSpecific } from '../../tools/signature.ts';
import type { FixRecord, KnownError } from './api.ts';
import type { Scene } from './scene.ts';
import { lastRun, type Struggle, shows } from './state/fix-tracker.ts';
import type { Turn } from './state/turn.ts';

/** The errors after a run's first few mostly follow from them. */
const ERRORS_PER_RUN = 3;
/** After a change to more files than this, nobody can say which part was the fix. */
const FIX_FILES = 3;
/** Errors of the machine or the network, which come and go whatever is done to the code. */
const OF_THE_MACHINE =
  /not permitted|permission denied|timed? ?out|deadline exceeded|connection re(?:fused|set)|already in use|\bE(?:ACCES|PERM|ADDRINUSE|CONN[A-Z]+|TIMEDOUT)\b/i;
/** Going to other code, or back to it, ends an error without mending it. */
const MOVES_CODE = /^git (?!submodule)/;
const FAILED_LIMIT = 8;

/** Where several things changed, those in the file that the error names say most. */
function leadingWith(changes: Change[], { message }: Failure): Change[] {
  const isNamed = ({ files }: Change): number => Number(files.some((file) => message.includes(posix.basename(file))));
  return changes.toSorted((a, b) => isNamed(b) - isNamed(a));
}

function recordOf(
  ref: SessionRef,
  tsMs: number,
  { runs, since, unsureAfter = Number.POSITIVE_INFINITY }: Struggle,
  error: Failure,
  fix: Change[] = [],
): FixRecord {
  const [first, ...later] = runs.filter(({ check }) => shows(check, error));
  const files = filesOf(fix);
  const couldCause = files.length === 0 || !OF_THE_MACHINE.test(error.message) || !files.every(isSourceFile);
  const isClear = fix.every(({ seq, detail }) => seq < unsureAfter && !MOVES_CODE.test(detail));
  // Code that was broken to see a test fail, and then put back, was never in need of a fix.
  const wasProvoked = fix.some((change) => first?.changes.some((earlier) => undoes(change, earlier)));
  const isFix = fix.length > 0 && files.length <= FIX_FILES && couldCause && isClear && !wasProvoked;
  return {
    id: hash('fix', ref.agentKind, ref.agentSessionId, since, error.signature),
    agentKind: ref.agentKind,
    agentSessionId: ref.agentSessionId,
    sinceTsMs: first?.tsMs ?? tsMs,
    tsMs,
    command: first?.check.command ?? '',
    error,
    failed: later.slice(-FAILED_LIMIT).map(({ changes }) => toAttempt(changes)),
    fix: isFix ? toAttempt(leadingWith(fix, error)) : undefined,
  };
}

// Each inline script is another program, so one that works says nothing of one that failed.
const isRepeatable = (struggle: Struggle): boolean =>
  lastRun(struggle).isCheck && !struggle.scopes.some(({ targets }) => targets.includes(INLINE));
const notable = (failures: Failure[]): Failure[] => failures.filter(isSpecific).slice(0, ERRORS_PER_RUN);

/** Some clients tell of a turn's edits only by their paths, once it is over. Those edits fixed what began to pass. */
function fixedUnseen({ tsMs, changes, recoveries, ending }: Turn): Struggle[] {
  if (!ending || changes.length > 0 || ending.files.length === 0) return [];
  const pending = [{ seq: ending.seq, tsMs, print: hash(ending.key), files: ending.files, detail: '' }];
  return recoveries.map((struggle) => ({ ...struggle, pending }));
}

/** What the latest call or turn has taught about errors: that one showed, outlived an attempt, or went away. */
export function lessons(ref: SessionRef, { agent, event, session }: Scene): FixRecord[] {
  const ended = event.type === 'turn';
  const fixed = ended
    ? fixedUnseen(session.turn)
    : agent.fixes.won.flatMap(({ struggle, proven }) => (proven ? struggle : []));
  const records = fixed
    .filter(isRepeatable)
    .flatMap((struggle) => {
      const { check, tsMs } = lastRun(struggle);
      // A turn carries the time of its prompt.
      return notable(check.failures).map((error) =>
        recordOf(ref, Math.max(event.tsMs, tsMs), struggle, error, struggle.pending),
      );
    })
    .filter(({ fix }) => fix);

  const struggle = agent.fixes.failed;
  if (ended || !struggle || !isRepeatable(struggle)) return records;
  const { check, changes } = lastRun(struggle);
  const before = struggle.runs.at(-2)?.check;
  // An error that gave way to a new one may only be hidden by it.
  if (
    before?.command === check.command &&
    check.failures.every((failure) => shows(before, failure)) &&
    check.failureCount < before.failureCount
  ) {
    const gone = notable(before.failures.filter((failure) => !shows(check, failure)));
    records.push(...gone.map((error) => recordOf(ref, event.tsMs, struggle, error, changes)));
  }
  const [error] = notable(check.failures);
  return error && (check.kind !== 'run' || before) ? [...records, recordOf(ref, event.tsMs, struggle, error)] : records;
}

/** Gathers a workspace's records by error. */
export function knownErrors(records: FixRecord[]): Omit<KnownError, 'workspaceId' | 'workspaceName'>[] {
  const groups = new Map<string, FixRecord[]>();
  for (const record of records.toSorted((a, b) => a.tsMs - b.tsMs)) {
    if (!groups.get(record.error.signature)?.push(record)) groups.set(record.error.signature, [record]);
  }
  return [...groups.values()].map((group) => {
    const { error, command, tsMs: lastTsMs } = group.at(-1) as FixRecord;
    const { fix, tsMs, agentKind, agentSessionId, origin } =
      group.findLast((record) => record.fix && !record.origin) ??
      group.findLast((record) => record.fix) ??
      (group[0] as FixRecord);
    const failed = new Map(group.flatMap((record) => record.failed.map((attempt) => [attempt.print, attempt])));
    return {
      error,
      command,
      occurrences: group.length,
      sessions: new Set(group.map((record) => record.agentSessionId)).size,
      lastTsMs,
      fix: fix && { ...fix, tsMs, agentKind, agentSessionId, origin },
      failed: [...failed.values()].filter(({ print }) => print !== fix?.print).slice(-FAILED_LIMIT),
    };
  });
}

/** What sessions other than `ref` had done about an error by a given time, oldest first. */
export function pastFixes(records: FixRecord[], signature: string, ref: SessionRef, tsMs: number): FixRecord[] {
  const isOwn = (record: FixRecord): boolean =>
    record.agentSessionId === ref.agentSessionId && record.agentKind === ref.agentKind;
  return records
    .filter((record) => record.error.signature === signature && record.tsMs <= tsMs && !isOwn(record))
    .sort((a, b) => a.tsMs - b.tsMs);
}
