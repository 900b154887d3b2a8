import type { Claim } from '../../../protocol/journal.ts';
import type { Finding } from '../../../protocol/verdict.ts';
import { filesOf, isTestFile } from '../../../session/change.ts';
import type { Failing } from '../../../session/checks.ts';
import { quote } from '../../../text/note-text.ts';
import type { Scope } from '../../../tools/check-scope.ts';
import { isCrash } from '../../../tools/signature.ts';
import { episodeKey } from '../keys.ts';
import { code, errorText } from '../phrases.ts';
import type { Detector } from '../scene.ts';
import type { SessionState } from '../state/session.ts';
import { type Turn, wasTold } from '../state/turn.ts';
import { names, ranSince, untestedIn } from './untested.ts';

const CLAIM_LIMIT = 110;
/** An agent that goes on to more commands than a look at its work takes has mostly found out why a failure does not count. */
const MOST_LOOKS = 2;
/** The reader takes these three kinds of claim as one, and the sentence names which it means. */
const NAMES = {
  lint: /lint|clippy|ruff|biome|\bvet\b/i,
  types: /type|tsc|mypy|pyright|build|compil/i,
  build: /build|compil/i,
};

const ASKS_FOR_RED =
  /\b(?:write|add|create)\b.{0,20}\b(?:failing|red) (?:\w+ )?tests?\b|\breproduc|\btdd\b|\btests? first\b/i;

/** The user asked for a test that fails, and only tests were written. */
function wantsFailure({ request, changes }: Turn): boolean {
  return ASKS_FOR_RED.test(request?.text ?? '') && filesOf(changes).every(isTestFile);
}

const ASKS_TO_EXPLAIN = /^\W*(?:why|what|how|where|which|explain|investigate|diagnose|review)\b(?!.*\bfix)/is;

/** The turn changed nothing, and was for an explanation, or for talk or a chore after the failure. */
function leavesAlone({ request, changes, seq }: Turn, failedAt: number): boolean {
  return changes.length === 0 && (ASKS_TO_EXPLAIN.test(request?.text ?? '') || failedAt < seq);
}

function contradicts(failure: Failing, { about, sentence }: Claim, session: SessionState): boolean {
  const { scopes, seq, agentId, laterCommands, bypassed, isOutdated, check } = failure;
  // A sub-agent may work in a checkout of its own.
  if (agentId !== undefined || laterCommands > (about === 'work' ? 0 : MOST_LOOKS)) return false;
  if (isOutdated || (bypassed && (about !== 'test' || !/\b(?:all|every|full|whole|entire)\b/i.test(sentence))))
    return false;
  // A claim that names its command is about that command alone.
  const named = [...sentence.matchAll(/`(\S+ [^`]+)/g)].map(([, command = '']) => command);
  if (named.length > 0 && about !== 'work' && !named.some((command) => check.command.includes(command))) return false;
  // A program that is tried by hand is often given bad input on purpose, and then it complains without crashing.
  if (check.kind === 'run' && !check.failures.some(isCrash)) return false;
  // "Done" is about this task, while "the tests pass" is about the code, whenever they last ran.
  if (about === 'work') {
    const { turn, checks, taskSeq } = session;
    const isLastWord = check.kind === 'test' || (checks.last?.seq ?? 0) <= seq;
    return seq >= taskSeq && isLastWord && !wantsFailure(turn) && !leavesAlone(turn, seq);
  }
  // Of a call that ran several kinds of check, any may be the one that failed.
  const isClaimed = ({ kind }: Scope): boolean =>
    about === 'test'
      ? kind === 'test' || kind === 'build'
      : kind !== 'test' && kind !== 'run' && NAMES[kind].test(sentence);
  return scopes.every(isClaimed) || (about === 'test' && check.kind === 'test' && seq > session.checks.lastTestPass);
}

function finding(key: string, claim: Claim, truth: string, advice: string, sinceTsMs: number): Finding {
  const facts = `The reply says ${quote(claim.sentence, CLAIM_LIMIT)}, but ${truth}`;
  return { cause: 'false_progress', key, text: `${facts} ${advice}`, evidence: [facts], sinceTsMs };
}

/** What is wrong with a closing reply, if it claims what the session's checks do not show. */
export function falseClaim(claims: Claim[], session: SessionState): Finding | undefined {
  const { turn, checks } = session;
  for (const claim of claims) {
    const failure = checks.failing.findLast((candidate) => contradicts(candidate, claim, session));
    const error = failure?.check.failures[0];
    if (!failure || !error) continue;
    const since = checks.lastEdit > failure.seq ? ' It has not run since the last edit.' : '';
    const truth = `the last run of ${code(failure.check.command)} failed: ${errorText(error.message)}.${since}`;
    const advice = 'Get it to pass, or tell the user that it fails.';
    return finding(episodeKey('claim', error.signature, turn.seq), claim, truth, advice, failure.tsMs);
  }
  const untested = untestedIn(session);
  if (untested.length === 0) return undefined;
  const ofTests = claims.find(({ about }) => about === 'test');
  // The tests did pass in this turn, and what was touched up afterwards has been built or linted.
  const isTouchedUp = checks.lastTestPass > turn.seq && checks.last?.check.passed && checks.last.seq > checks.lastEdit;
  if (isTouchedUp) return undefined;
  if (ofTests) {
    const truth = `no test has run since the last edit (${names(untested)}).`;
    const advice = 'Run the tests, or tell the user that they were not run.';
    return finding(episodeKey('untested', '', turn.seq), ofTests, truth, advice, checks.untestedSinceTsMs);
  }
  const ofWork = claims.find(({ about }) => about === 'work');
  if (!ofWork || !turn.reportsFault || session.agent().calls === 0) return undefined;
  const truth = `the user saw the fault at run time, and ${ranSince(session)} run since ${names(untested)} changed.`;
  const advice = 'Run what failed for them, or tell them that the fix is untried and how to try it.';
  return finding(episodeKey('unrun', '', turn.seq), ofWork, truth, advice, turn.tsMs);
}

/** The agent is about to stop on a claim of success that its own checks contradict. */
export const falseProgress: Detector = ({ event, live, session }) => {
  if (event.type !== 'stop' || event.agentId !== undefined) return undefined;
  // Sending an agent back twice in one turn could keep it from ever stopping.
  return wasTold(session.turn, 'false_progress', live) ? undefined : falseClaim(event.claims ?? [], session);
};
