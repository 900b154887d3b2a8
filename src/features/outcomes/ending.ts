import { uniq } from 'es-toolkit';
import { oneLine } from '../../base/text.ts';
import type { CheckResult, RecordedCall } from '../../protocol/tool-call.ts';
import type { Cause } from '../../protocol/verdict.ts';
import type { Checks } from '../../session/checks.ts';
import { callsIn, ofType, type PastTurn } from '../../session/replay.ts';
import { readRequest } from '../../text/read-prompt.ts';
import { readCall } from '../../tools/read-call.ts';
import { commonest } from '../history/tally.ts';
import type { Level, Phase } from './api.ts';
import { REQUEST_LIMIT } from './decision.ts';

/** What a session's last moves say of its outcome. */
export interface Ending {
  phase: Phase;
  /** The checks still failing, and the last run if it passed; latest last. A stale one ran before the last change to the code. */
  checks: { command: string; passed: boolean; stale: boolean; error?: string }[];
  /** What last happened to the work: it was changed, committed, or thrown away. */
  lastMove: 'none' | 'edit' | 'commit' | 'revert';
  everCommitted: boolean;
  /** The user's last message, unless it was also their first. */
  closing?: { text: string; turnKey?: string; pushback?: boolean; edited: boolean };
  interrupted: boolean;
  confidence?: Level;
  memoryUsed: boolean;
  files: string[];
}

const RELATED_FILES = 5;
/** The agent's verdict on its own work comes at the end of its reply. */
const REPLY_ENDING = 1200;

const RECALLS: Cause[] = ['brief', 'rediscovery', 'known_fix', 'decision_conflict'];
const MEMORY_TOOL = /waymark[_-]+(?!record_outcome)/i;
const DOUBTS =
  /\b(?:not sure|unsure|unable to|(?:could|can)(?:n['’]?t| ?not) (?:verify|confirm|reproduce|find|fix)|untested|might|perhaps)\b/i;
const HEDGES = /\b(?:should (?:now|work|fix|be|resolve)|probably|likely|seems?|I (?:think|believe))\b/i;
const CLAIMS = /\b(?:pass(?:es|ed|ing)?|fixed|done|completed?|verified|confirmed|successfully|works|committed|now)\b/i;

function confidenceOf(reply: string): Level | undefined {
  const ending = reply.slice(-REPLY_ENDING);
  if (DOUBTS.test(ending)) return 'low';
  if (HEDGES.test(ending)) return 'medium';
  return CLAIMS.test(ending) ? 'high' : undefined;
}

/** A script that was merely run is a probe as often as a check, so it says nothing of the outcome. */
export function verdictOf(call: RecordedCall): CheckResult | undefined {
  return call.check?.kind === 'run' ? undefined : call.check;
}

export function errorOf({ failures: [first] }: CheckResult): string | undefined {
  return first && oneLine(first.message, REQUEST_LIMIT);
}

function lastChecks({ failing, last, lastEdit }: Checks): Ending['checks'] {
  const runs = [...failing.filter(({ check }) => check.kind !== 'run'), ...(last?.check.passed ? [last] : [])];
  return runs
    .sort((a, b) => a.seq - b.seq)
    .map(({ seq, check }) => ({
      command: oneLine(check.command, REQUEST_LIMIT),
      passed: check.passed,
      stale: seq < lastEdit,
      error: errorOf(check),
    }));
}

function moveOf(call: RecordedCall): Ending['lastMove'] {
  if (readCall(call).commit) return 'commit';
  if (readCall(call).reverts) return 'revert';
  return call.editedPaths.length > 0 && !call.failed ? 'edit' : 'none';
}

function closingOf(turns: PastTurn[]): Ending['closing'] {
  const last = turns.findLastIndex(({ request }) => request);
  const turn = turns[last];
  if (!turn || last === turns.findIndex(({ request }) => request)) return undefined;
  return {
    text: oneLine(turn.request, REQUEST_LIMIT),
    turnKey: turn.record?.turnKey,
    pushback: readRequest(turn.request, turn.prompt ?? turn.record)?.complains || turn.prompt?.pushback,
    edited: turns.slice(last).some((later) => editedIn(later).length > 0),
  };
}

/** The files that a turn changed, once for each edit. */
export function editedIn({ events, record }: PastTurn): string[] {
  const calls = callsIn(events);
  return calls.length > 0 ? calls.flatMap(({ editedPaths }) => editedPaths) : (record?.touchedPaths ?? []);
}

export function readEnding(turns: PastTurn[], checks: Checks): Ending {
  const events = turns.flatMap((turn) => turn.events);
  const calls = callsIn(events);
  const edited = turns.flatMap(editedIn);
  const moves = calls.map(moveOf).filter((move) => move !== 'none');
  const firstEdit = calls.findIndex(({ editedPaths }) => editedPaths.length > 0);
  const verified = calls.findLastIndex(({ check }) => check) > firstEdit;
  const last = turns.findLast(({ record }) => record)?.record;
  const recalled = uniq(ofType(events, 'note').flatMap(({ note, delivered }) => (delivered ? note.causes : [])));
  return {
    phase: verified ? 'verifying' : edited.length > 0 ? 'implementing' : 'exploring',
    checks: lastChecks(checks),
    lastMove: last?.commitSha && moves.at(-1) !== 'revert' ? 'commit' : (moves.at(-1) ?? 'none'),
    everCommitted: moves.includes('commit') || turns.some(({ record }) => record?.commitSha),
    closing: closingOf(turns),
    interrupted: last?.interrupted ?? false,
    confidence: confidenceOf(last?.assistantText ?? ''),
    memoryUsed: recalled.some((cause) => RECALLS.includes(cause)) || calls.some(({ name }) => MEMORY_TOOL.test(name)),
    files: commonest(edited, RELATED_FILES),
  };
}
