import { oneLine } from '../base/text.ts';
import type { ToolOutcome } from '../protocol/journal.ts';
import type { RecordedCall } from '../protocol/tool-call.ts';
import { printOf } from './ledger.ts';
import { MAX_TOUCHED_PATHS } from './prepare.ts';

/** How a turn ended matters more than how it began, so the latest are kept. */
const MAX_OUTCOMES = 20;
const OUTCOME_TEXT_LIMIT = 200;

/** What a run of tool calls came to. */
export interface Work {
  callCount: number;
  /** Of the calls that came without an id. */
  prints: string[];
  touchedPaths: string[];
  outcomes: ToolOutcome[];
  /** The abbreviated sha of its last commit; empty when git printed none. */
  commit?: string;
  endTsMs?: number;
}

export const NO_WORK: Work = { callCount: 0, prints: [], touchedPaths: [], outcomes: [] };

function outcomeOf({ name, command, path, check, failed, output }: RecordedCall, ranSomething: boolean): ToolOutcome {
  const ok = check ? check.passed : !failed;
  const error = ok ? undefined : (check?.failures[0]?.message ?? output);
  return {
    command: oneLine(ranSomething ? (command ?? name) : `${name} ${path ?? ''}`, OUTCOME_TEXT_LIMIT),
    ok,
    check: check?.kind,
    error: error && oneLine(error, OUTCOME_TEXT_LIMIT),
  };
}

function commitOf({ command = '', output = '', failed }: RecordedCall): string | undefined {
  if (failed || !/\bgit (?:-[Cc] \S+ ){0,4}commit\b/.test(command)) return undefined;
  return /^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\]/m.exec(output)?.[1] ?? '';
}

export function workOf(call: RecordedCall, endTsMs: number): Work {
  const ranSomething = call.kind === 'shell' || call.check !== undefined;
  const tells = ranSomething || (call.kind === 'edit' && call.failed);
  return {
    callCount: 1,
    prints: call.id ? [] : [printOf(call)],
    touchedPaths: call.editedPaths,
    outcomes: tells ? [outcomeOf(call, ranSomething)] : [],
    commit: commitOf(call),
    endTsMs,
  };
}

export function joinPaths(...lists: string[][]): string[] {
  return [...new Set(lists.flat())].slice(0, MAX_TOUCHED_PATHS);
}

/** Far more id-less calls than one turn makes; it keeps joining cheap for a client that never ends its turns. */
const MAX_PRINTS = 1000;

export function joinWork(earlier: Work, later: Work): Work {
  return {
    callCount: earlier.callCount + later.callCount,
    prints: [...earlier.prints, ...later.prints].slice(-MAX_PRINTS),
    touchedPaths: joinPaths(earlier.touchedPaths, later.touchedPaths),
    outcomes: [...earlier.outcomes, ...later.outcomes].slice(-MAX_OUTCOMES),
    commit: later.commit ?? earlier.commit,
    endTsMs: later.endTsMs ?? earlier.endTsMs,
  };
}
