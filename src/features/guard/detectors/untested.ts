import { posix } from 'node:path';
import { isTestFile } from '../../../session/change.ts';
import { pushes } from '../../../session/step.ts';
import { inert } from '../../../text/note-text.ts';
import { isCrash } from '../../../tools/signature.ts';
import { episodeKey, UNTRIED } from '../keys.ts';
import { code, latest } from '../phrases.ts';
import type { Detector } from '../scene.ts';
import type { SessionState } from '../state/session.ts';

const FILES_LIMIT = 160;
/** A longer output than git's own is a hook's, which may have run the tests. */
const PUSH_OUTPUT = 1500;

/** The source files that this turn edited and that nothing has run since. */
export function untestedIn({ turn, checks }: SessionState): string[] {
  return checks.isOnlyPolished || checks.lastEdit < turn.seq ? [] : checks.untested;
}

/** Those that the turn before this one left so. */
export function unrunBefore({ turns, checks }: SessionState): string[] {
  const previous = turns.at(-2);
  return !previous || checks.isOnlyPolished || checks.lastEdit < previous.seq ? [] : checks.untested;
}

export function names(paths: string[]): string {
  return latest(
    paths.map((path) => inert(posix.basename(path), 40)),
    FILES_LIMIT,
    ', ',
  );
}

/** What has run since the last edit, to be followed by "run". */
export function ranSince({ checks: { sinceEdit } }: SessionState): string {
  const [only, other] = sinceEdit;
  return other ? 'only builds and static checks have' : only ? `only ${code(only)} has` : 'nothing has';
}

/** The user has met a fault in work that was never run. A report of an older fault is a new task. */
export const unrunFault: Detector = ({ event, session }) => {
  const { turn, checks } = session;
  if (event.type !== 'prompt' || turn.seq !== event.seq || !turn.reportsFault) return undefined;
  const crashesAgain = session.turns.at(-2)?.reportsFault && turn.pasted.some(isCrash);
  if (!turn.request?.complains && !crashesAgain) return undefined;
  const unrun = unrunBefore(session);
  if (unrun.length === 0) return undefined;
  const facts = `The user reports a fault at run time. In this session ${ranSince(session)} run since ${names(unrun)} changed.`;
  return {
    cause: 'false_progress',
    key: episodeKey(UNTRIED, '', session.taskSeq),
    text: `${facts} Reproduce the fault and run the fix before calling it fixed. If only the user can run it, say that it is untried.`,
    evidence: [facts],
    sinceTsMs: checks.untestedSinceTsMs,
  };
};

/** Code is pushed that no test has run on, in a project that has tests. */
export const untestedPush: Detector = ({ event, session, files }) => {
  const { step, checks, turn } = session;
  if (event.type !== 'tool' || event.agentId !== undefined || !step || !pushes(step)) return undefined;
  if (checks.isOnlyPolished || checks.untested.every(isTestFile)) return undefined;
  if (step.call.outputChars > PUSH_OUTPUT || checks.lastCommit < checks.lastEdit) return undefined;
  // A user who has had the work in hand, and never had tests run on it, has tried it some other way.
  if (checks.lastTestPass === 0 && checks.lastEdit < turn.seq) return undefined;
  const kinds = new Set(checks.untested.map((path) => posix.extname(path)));
  const isTest = (path: string): boolean => isTestFile(path) && kinds.has(posix.extname(path));
  if (checks.lastTestPass === 0 && !files.list().some(isTest)) return undefined;
  const facts = `This pushed changes to ${names(checks.untested)}, and no test has run since they were made.`;
  return {
    cause: 'false_progress',
    key: episodeKey('pushed', '', session.taskSeq),
    text: `${facts} Run the tests that cover them before calling it done.`,
    evidence: [facts],
    sinceTsMs: checks.untestedSinceTsMs,
  };
};
