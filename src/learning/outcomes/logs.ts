import { isDeepStrictEqual } from 'node:util';
import type { SessionRef } from '../../protocol/journal.ts';
import type { Decision, Outcome } from '../../protocol/learning-outcomes.ts';
import { sessionId } from '../../store/journal.ts';
import { RecordLog } from '../../store/record-log.ts';
import { perWorkspace, type Workspace } from '../../store/workspace.ts';
import type { Digest } from '../digest.ts';

/** A session, and what was inferred of it. */
export interface Reading {
  digest: Digest;
  inferred: Outcome | null;
}

type Logged<Entry> = Entry & SessionRef & { id: string };

/** A session's id is that of its journal. A revision is a new line. */
export const decisionsOf = perWorkspace(
  (workspace) => new RecordLog<Logged<Decision>>(workspace.path('decisions.jsonl')),
);
/** A session has up to two ids here: one for what a person said, and one for what was inferred. */
export const outcomesOf = perWorkspace((workspace) => new RecordLog<Logged<Outcome>>(workspace.path('outcomes.jsonl')));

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
  const line = outcomesOf(workspace).get(outcomeId(session, false));
  if (!line) return undefined;
  const { id: _id, agentKind: _kind, agentSessionId: _session, ...outcome } = line;
  return outcome;
}

/** Appends the lines that say something new. Times alone are nothing new. */
function appendChanged<Line extends { id: string; tsMs: number }>(log: RecordLog<Line>, lines: Line[]): void {
  const content = (line: Line | undefined): unknown => JSON.parse(JSON.stringify({ ...line, tsMs: 0, v: 0 }));
  log.put(...lines.filter((line) => !isDeepStrictEqual(content(line), content(log.get(line.id)))));
}

/** Logs what is new in the readings. An inference that no longer holds is withdrawn by a further line. */
export function logReadings(workspace: Workspace, readings: Reading[]): void {
  const outcomes = outcomesOf(workspace);
  const decided = readings.flatMap(({ digest }) => (digest.decision ? decisionLine(digest, digest.decision) : []));
  const judged = readings.flatMap(({ digest, inferred }) => (inferred ? outcomeLine(digest, inferred) : []));
  const unjudged = readings.flatMap(({ digest, inferred }) => (inferred ? [] : outcomeId(digest, true)));
  appendChanged(decisionsOf(workspace), decided);
  appendChanged(outcomes, judged);
  outcomes.remove(...unjudged.filter((id) => outcomes.get(id)));
}

/**
 * Removes the sessions' lines, which are written again from what is left of their journals. A person's verdict on a
 * session that still exists stays, without its words, since they may repeat what was forgotten.
 */
export function eraseOutcomes(workspace: Workspace, sessionIds: Set<string>): void {
  decisionsOf(workspace).erase(({ id }) => sessionIds.has(id));
  const log = outcomesOf(workspace);
  const stays = (line: Logged<Outcome>): boolean =>
    !line.inferred && workspace.journal.describe(sessionId(line)) !== undefined;
  const verdicts = log.all().filter((line) => sessionIds.has(sessionId(line)) && stays(line));
  log.put(
    ...verdicts.map(({ tsMs, result, phase, memoryUsed, confidence, ...session }) =>
      outcomeLine(session, { tsMs, result, phase, memoryUsed, confidence, inferred: false, evidence: [] }),
    ),
  );
  log.erase((line) => sessionIds.has(sessionId(line)) && !stays(line));
}
