import { isDeepStrictEqual } from 'node:util';
import type { SessionRef } from '../../protocol/journal.ts';
import { defineLog } from '../../store/define-log.ts';
import { sessionId } from '../../store/journal.ts';
import type { RecordLog } from '../../store/record-log.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { PastSession } from '../history/history.ts';
import type { Decision, Outcome } from './api.ts';

type Logged<Entry> = Entry & SessionRef & { id: string };

/** A session's first request. Its id is that of the session's journal, and a revision is a new line. */
export const requestsLog = defineLog<Logged<Decision>>({
  name: 'decisions',
  noun: 'session summary',
  sources: ({ id }) => ({ sessions: [id] }),
});

/** A session has up to two ids here: one for what a person said, and one for what was inferred. */
export const outcomesLog = defineLog<Logged<Outcome>>({
  name: 'outcomes',
  noun: 'outcome',
  sources: (line) => ({ sessions: [sessionId(line)] }),
  // A person's verdict on a session that still exists stays, without its words, which were written about all of it.
  remnant: ({ tsMs, result, phase, memoryUsed, confidence, inferred, ...session }, { journal }) =>
    inferred || !journal.describe(sessionId(session))
      ? undefined
      : outcomeLine(session, { tsMs, result, phase, memoryUsed, confidence, inferred, evidence: [] }),
});

function outcomeId(session: SessionRef, inferred: boolean): string {
  return `${sessionId(session)}:${inferred ? 'inferred' : 'recorded'}`;
}

export function decisionLine({ agentKind, agentSessionId }: SessionRef, decision: Decision): Logged<Decision> {
  return { id: sessionId({ agentKind, agentSessionId }), agentKind, agentSessionId, ...decision };
}

export function outcomeLine({ agentKind, agentSessionId }: SessionRef, outcome: Outcome): Logged<Outcome> {
  return { id: outcomeId({ agentKind, agentSessionId }, outcome.inferred), agentKind, agentSessionId, ...outcome };
}

/** The latest that a person said of the session. */
export function recordedOutcome(workspace: Workspace, session: SessionRef): Outcome | undefined {
  const line = outcomesLog.of(workspace).get(outcomeId(session, false));
  if (!line) return undefined;
  const { id: _id, agentKind: _kind, agentSessionId: _session, ...outcome } = line;
  return outcome;
}

/** Appends the lines that say something new. Times alone are nothing new. */
function appendChanged<Line extends { id: string; tsMs: number }>(log: RecordLog<Line>, lines: Line[]): void {
  const content = (line: Line | undefined): unknown => JSON.parse(JSON.stringify({ ...line, tsMs: 0, v: 0 }));
  const changed = lines.filter((line) => !isDeepStrictEqual(content(line), content(log.get(line.id))));
  if (changed.length > 0) log.put(...changed);
}

/** The result that was inferred when a session's ending was last logged. A session that grows gets a new ending. */
const logged = new WeakMap<PastSession['ending'], string>();

/** Logs what is new in the sessions. An inference that no longer holds is withdrawn by a further line. */
export function logSessions(workspace: Workspace, sessions: PastSession[]): void {
  const news = sessions.filter(({ ending, inferred }) => logged.get(ending) !== `${inferred?.result}`);
  if (news.length === 0) return;
  const outcomes = outcomesLog.of(workspace);
  const decided = news.flatMap((session) => (session.decision ? decisionLine(session, session.decision) : []));
  const judged = news.flatMap((session) => (session.inferred ? outcomeLine(session, session.inferred) : []));
  const unjudged = news.flatMap((session) => (session.inferred ? [] : outcomeId(session, true)));
  appendChanged(requestsLog.of(workspace), decided);
  appendChanged(outcomes, judged);
  outcomes.remove(...unjudged.filter((id) => outcomes.get(id)));
  for (const { ending, inferred } of news) logged.set(ending, `${inferred?.result}`);
}
