import { posix } from 'node:path';
import { remember } from '../../../base/recent.ts';
import type { TurnAssessment } from '../../../protocol/evaluation.ts';
import type { Claim, JournalEventOf } from '../../../protocol/journal.ts';
import type { CheckResult, Failure } from '../../../protocol/tool-call.ts';
import type { Cause } from '../../../protocol/verdict.ts';
import { type Change, changeOf } from '../../../session/change.ts';
import type { Step } from '../../../session/step.ts';
import type { Request } from '../../../text/read-prompt.ts';
import { CARRIED, UNTRIED } from '../keys.ts';
import { CALM, type Reading } from './channels.ts';
import type { Struggle, Victory } from './fix-tracker.ts';

/** What the guard remembers of a prompt and the work done for it. */
export interface Turn {
  /** The event that opened it. */
  seq: number;
  tsMs: number;
  /** Whether a prompt event opened it. Some clients report a turn only once it is over. */
  prompted: boolean;
  /** The session's turn that it stands for, once a prompt or a record has said which. */
  source?: object;
  request?: Request;
  calls: number;
  changes: Change[];
  checks: CheckResult[];
  /** The paths in the request that no call has used yet. */
  unopened: string[];
  /** The latest files that its calls used. */
  opened: string[];
  /** The checks that went from failing to passing with no change in sight. */
  recoveries: Struggle[];
  /** Its latest calls that used a path that does not exist. */
  misses: Step[];
  /** Whether its request went on with the task of the turn before. */
  continues?: boolean;
  /** Whether its prompt got a note about the turn before. */
  reminded?: boolean;
  /** The causes of its notes, and whether the agent was told. */
  noted: Map<Cause, boolean>;
  /** The channels at their highest. */
  peak: Reading;
  /** What its closing reply claimed, if the checks left any doubt. */
  claims?: Claim[];
  /** The errors that its request pasted. */
  pasted: Failure[];
  /** Its request says that the program went wrong as it ran. */
  reportsFault?: boolean;
  /** Set once it is recorded. */
  ending?: TurnEnding;
}

export interface TurnEnding extends Partial<TurnAssessment> {
  key: string;
  /** The last event before it was recorded. */
  seq: number;
  /** All that the agent said, clipped. */
  reply: string;
  files: string[];

  interrupted: boolean;
  tokens?: number;
}

const CHANGE_LIMIT = 100;
const CHECK_LIMIT = 20;
const OPENED_LIMIT = 50;
const MISS_LIMIT = 3;

export function newTurn(seq: number, tsMs: number): Turn {
  return {
    seq,
    tsMs,
    prompted: false,
    calls: 0,
    pasted: [],
    changes: [],
    checks: [],
    unopened: [],
    opened: [],
    misses: [],
    recoveries: [],
    noted: new Map(),
    peak: CALM,
  };
}

export function addNote(turn: Turn, { note, delivered }: JournalEventOf<'note'>): void {
  const { noted } = turn;
  for (const [at, cause] of note.causes.entries()) {
    if (note.keys[at]?.startsWith(CARRIED)) turn.reminded = true;
    else if (!note.keys[at]?.startsWith(UNTRIED)) noted.set(cause, delivered || noted.get(cause) === true);
  }
}

/** On history nobody hears a note, so having made one stands for having told the agent. */
export function wasTold({ noted }: Turn, cause: Cause, live: boolean): boolean {
  return live ? noted.get(cause) === true : noted.has(cause);
}

export function addStep(turn: Turn, step: Step, won: Victory[]): void {
  const { path = '', command = '', editedPaths, check } = step.call;
  const change = editedPaths.length > 0 ? changeOf(step) : undefined;
  turn.calls += 1;
  if (change) remember(turn.changes, change, CHANGE_LIMIT);
  if (check) remember(turn.checks, check, CHECK_LIMIT);
  for (const { struggle, proven } of won) {
    if (proven && struggle.pending.length === 0) remember(turn.recoveries, struggle, CHECK_LIMIT);
  }
  if (step.missing) remember(turn.misses, step, MISS_LIMIT);
  else if (path && !turn.opened.includes(path)) remember(turn.opened, path, OPENED_LIMIT);
  const used = [path, command, ...editedPaths].join(' ');
  turn.unopened = turn.unopened.filter((named) => !used.includes(posix.basename(named)));
}
