import { posix } from 'node:path';
import type { Finding } from '../../../protocol/verdict.ts';
import { filesOf, isTestFile } from '../../../session/change.ts';
import type { Failing } from '../../../session/checks.ts';
import { type Claim, findClaims } from '../../../text/claims.ts';
import { inert, quote } from '../../../text/note-text.ts';
import { episodeKey } from '../keys.ts';
import { code, errorText, latest } from '../phrases.ts';
import type { Detector } from '../scene.ts';
import type { SessionState } from '../state/session.ts';
import { type Turn, wasTold } from '../state/turn.ts';

const CLAIM_LIMIT = 110;
const FILES_LIMIT = 160;
/** What has to pass before a kind of check can. */
const NEEDS: Partial<Record<Claim['about'], Claim['about']>> = { test: 'build', build: 'types' };

const ASKS_FOR_RED =
  /\b(?:write|add|create)\b.{0,20}\b(?:failing|red) (?:\w+ )?tests?\b|\breproduc|\btdd\b|\btests? first\b/i;

/** The user asked for a test that fails, and only tests were written. */
function wantsFailure({ request, changes }: Turn): boolean {
  return ASKS_FOR_RED.test(request?.text ?? '') && filesOf(changes).every(isTestFile);
}

const ASKS_TO_EXPLAIN = /^\W*(?:why|what|how|where|which|explain|investigate|diagnose|review)\b(?!.*\bfix)/is;

/** The turn changed nothing, and was for an explanation or for a chore after the failure, such as a commit. */
function leavesAlone({ request, changes, calls, seq }: Turn, failedAt: number): boolean {
  return changes.length === 0 && (ASKS_TO_EXPLAIN.test(request?.text ?? '') || (failedAt < seq && calls > 0));
}

function contradicts(
  { scopes, seq, bypassed, isOutdated }: Failing,
  { about, sentence }: Claim,
  session: SessionState,
): boolean {
  if (bypassed && !/\b(?:all|every|full|whole|entire)\b/i.test(sentence)) return false;
  // "Done" is about this task, while "the tests pass" is about the code, whenever they last ran.
  if (about === 'work')
    return seq >= session.taskSeq && !isOutdated && !wantsFailure(session.turn) && !leavesAlone(session.turn, seq);
  const needs = isOutdated ? undefined : NEEDS[about];
  return scopes.some(({ kind }) => kind === about || kind === needs);
}

/** What is wrong with a closing reply, if it claims what the session's checks do not show. */
export function falseClaim(reply: string, session: SessionState): Finding | undefined {
  const { failing, untested, lastEdit } = session.checks;
  if (!session.checks.isInDoubt) return undefined;
  const claims = findClaims(reply);
  for (const claim of claims) {
    const failure = failing.findLast((candidate) => contradicts(candidate, claim, session));
    const error = failure?.check.failures[0];
    if (!failure || !error) continue;
    const since = lastEdit > failure.seq ? ' It has not run since the last edit.' : '';
    const facts = `The reply says ${quote(claim.sentence, CLAIM_LIMIT)}, but the last run of ${code(failure.check.command)} failed: ${errorText(error.message)}.${since}`;
    return {
      cause: 'false_progress',
      key: episodeKey('claim', error.signature, session.turn.seq),
      text: `${facts} Get it to pass, or tell the user that it fails.`,
      evidence: [facts],
      sinceTsMs: failure.tsMs,
    };
  }
  const claim = claims.find(({ about }) => about === 'test');
  if (!claim || untested.length === 0) return undefined;
  const files = latest(
    untested.map((path) => inert(posix.basename(path), 40)),
    FILES_LIMIT,
    ', ',
  );
  const facts = `The reply says ${quote(claim.sentence, CLAIM_LIMIT)}, but no test has run since the last edit (${files}).`;
  return {
    cause: 'false_progress',
    key: episodeKey('untested', '', session.turn.seq),
    text: `${facts} Run the tests, or tell the user that they were not run.`,
    evidence: [facts],
    sinceTsMs: session.checks.untestedSinceTsMs,
  };
}

/** The agent is about to stop on a claim of success that its own checks contradict. */
export const falseProgress: Detector = ({ event, live, session }) => {
  if (event.type !== 'stop' || event.agentId !== undefined) return undefined;
  // Sending an agent back twice in one turn could keep it from ever stopping.
  return wasTold(session.turn, 'false_progress', live) ? undefined : falseClaim(event.assistantText, session);
};
