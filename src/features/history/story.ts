import { oneLine } from '../../base/text.ts';
import type { JournalEvent } from '../../protocol/journal.ts';
import type { Settings } from '../../protocol/settings.ts';
import { sessionCost } from '../cost/report.ts';
import type { Chapter } from '../outcomes/api.ts';
import { REQUEST_LIMIT } from '../outcomes/decision.ts';
import { editedIn, verdictOf } from '../outcomes/ending.ts';
import { commonErrors, frictionFiles } from '../outcomes/trouble.ts';
import type { SessionStory, SessionSummary } from './api.ts';
import { commits } from './commands.ts';
import type { PastSession } from './history.ts';
import { distinct } from './tally.ts';
import { callsIn, inOrder, ofType, splitTurns, type Turn } from './turns.ts';

/** The latest turns of a longer session; nobody reads more as one story. */
const CHAPTERS_LIMIT = 500;

export function summaryOf(session: PastSession, settings: Settings): SessionSummary {
  const { firstTsMs, turns, notes, outcome } = session;
  return { ...sessionCost(session, settings), firstTsMs, turns, notes, outcome };
}

function chapterOf(turn: Turn): Chapter {
  const calls = callsIn(turn.events);
  const checks = calls.flatMap((call) => verdictOf(call) ?? []);
  const checksPassed = checks.filter(({ passed }) => passed).length;
  return {
    tsMs: turn.tsMs,
    request: oneLine(turn.request, REQUEST_LIMIT),
    toolCalls: calls.length,
    editedPaths: distinct(editedIn(turn)),
    checksPassed,
    checksFailed: checks.length - checksPassed,
    committed: calls.some(commits),
    notes: ofType(turn.events, 'note').flatMap(({ note }) => note.causes),
  };
}

export function storyOf(session: PastSession, events: JournalEvent[], settings: Settings): SessionStory {
  return {
    ...summaryOf(session, settings),
    decision: session.decision,
    chapters: splitTurns(inOrder(events)).slice(-CHAPTERS_LIMIT).map(chapterOf),
    errors: commonErrors([session.trouble]),
    frictionFiles: frictionFiles([session.trouble]),
  };
}
