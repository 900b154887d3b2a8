import { uniq } from 'es-toolkit';
import { oneLine } from '../../base/text.ts';
import type { Settings } from '../../protocol/settings.ts';
import { callsIn, ofType, type PastTurn, pastTurns, replay } from '../../session/replay.ts';
import { readCall } from '../../tools/read-call.ts';
import { sessionCost } from '../cost/report.ts';
import type { Chapter } from '../outcomes/api.ts';
import { REQUEST_LIMIT } from '../outcomes/decision.ts';
import { editedIn, verdictOf } from '../outcomes/ending.ts';
import { commonErrors, frictionFiles } from '../outcomes/trouble.ts';
import type { SessionStory, SessionSummary } from './api.ts';
import type { PastSession } from './history.ts';

/** The latest turns of a longer session; nobody reads more as one story. */
const CHAPTERS_LIMIT = 500;

export function summaryOf(session: PastSession, settings: Settings): SessionSummary {
  const { firstTsMs, turns, notes, outcome } = session;
  return { ...sessionCost(session, settings), firstTsMs, turns, notes, outcome };
}

function chapterOf(turn: PastTurn): Chapter {
  const calls = callsIn(turn.events);
  const checks = calls.flatMap((call) => verdictOf(call) ?? []);
  const checksPassed = checks.filter(({ passed }) => passed).length;
  return {
    tsMs: turn.tsMs,
    request: oneLine(turn.request, REQUEST_LIMIT),
    toolCalls: calls.length,
    editedPaths: uniq(editedIn(turn)),
    checksPassed,
    checksFailed: checks.length - checksPassed,
    committed: calls.some((call) => readCall(call).commit),
    notes: ofType(turn.events, 'note').flatMap(({ note }) => note.causes),
  };
}

export async function storyOf(session: PastSession, settings: Settings): Promise<SessionStory> {
  const turns = pastTurns(await replay(session.workspace.journal.read(session)));
  return {
    ...summaryOf(session, settings),
    decision: session.decision,
    chapters: turns
      .slice(-CHAPTERS_LIMIT)
      .map(chapterOf)
      .filter(({ request, toolCalls }) => request || toolCalls),
    errors: commonErrors([session.trouble]),
    frictionFiles: frictionFiles([session.trouble]),
  };
}
