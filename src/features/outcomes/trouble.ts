import { sumBy, uniq } from 'es-toolkit';
import { oneLine } from '../../base/text.ts';
import type { RecordedCall } from '../../protocol/tool-call.ts';
import { groupBy, top } from '../history/tally.ts';
import type { FrictionFile, RecurringError } from './api.ts';
import { verdictOf } from './ending.ts';

export interface Trouble {
  errors: (RecurringError & { signature: string })[];
  files: FrictionFile[];
}

/** More than any report shows, so that sums over sessions miss little. */
const KEPT_PER_SESSION = 20;
const SHOWN = 10;
const MESSAGE_LIMIT = 160;

function errorsIn(calls: RecordedCall[]): Trouble['errors'] {
  // One run with forty errors is one piece of trouble, which its first error names.
  const failures = calls.flatMap(({ check }) => check?.failures[0] ?? []);
  return [...groupBy(failures, ({ signature }) => signature).values()].map((runs) => ({
    signature: runs[0].signature,
    type: runs[0].type,
    message: oneLine(runs[0].message, MESSAGE_LIMIT),
    runs: runs.length,
    sessions: 1,
  }));
}

function filesIn(calls: RecordedCall[]): FrictionFile[] {
  const files = new Map<string, FrictionFile>();
  const fileAt = (path: string): FrictionFile => {
    const file = files.get(path) ?? { path, edits: 0, setbacks: 0, sessions: 1 };
    files.set(path, file);
    return file;
  };
  let unchecked: string[] = [];
  for (const call of calls) {
    if (call.kind === 'edit' && call.failed && call.path) {
      fileAt(call.path).edits++;
      fileAt(call.path).setbacks++;
      continue;
    }
    for (const path of call.editedPaths) fileAt(path).edits++;
    unchecked.push(...call.editedPaths);
    const check = verdictOf(call);
    if (!check) continue;
    if (!check.passed) for (const path of uniq(unchecked)) fileAt(path).setbacks++;
    unchecked = [];
  }
  return [...files.values()];
}

export function readTrouble(calls: RecordedCall[]): Trouble {
  return {
    errors: top(errorsIn(calls), KEPT_PER_SESSION, ({ runs }) => runs),
    files: top(filesIn(calls), KEPT_PER_SESSION, ({ setbacks, edits }) => setbacks + edits / (edits + 1)),
  };
}

/** Errors that came back in other sessions come first. */
export function commonErrors(troubles: Trouble[]): RecurringError[] {
  const groups = groupBy(
    troubles.flatMap(({ errors }) => errors),
    ({ signature }) => signature,
  );
  const errors = [...groups.values()].map((same) => ({
    type: same[0].type,
    message: same[0].message,
    runs: sumBy(same, ({ runs }) => runs),
    sessions: same.length,
  }));
  return errors.sort((a, b) => b.sessions - a.sessions || b.runs - a.runs).slice(0, SHOWN);
}

export function frictionFiles(troubles: Trouble[]): FrictionFile[] {
  const groups = groupBy(
    troubles.flatMap(({ files }) => files),
    ({ path }) => path,
  );
  const files = [...groups].map(([path, same]) => ({
    path,
    edits: sumBy(same, ({ edits }) => edits),
    setbacks: sumBy(same, ({ setbacks }) => setbacks),
    sessions: same.length,
  }));
  return top(files, SHOWN, ({ setbacks }) => setbacks).filter(({ setbacks }) => setbacks > 0);
}
