import { isDeepStrictEqual } from 'node:util';
import { hash } from '../../base/hash.ts';
import { oneLine, plural } from '../../base/text.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { CapsuleLog } from '../../store/capsule-log.ts';
import { mergeSymbols, SYMBOL_LIMIT } from '../../text/symbols.ts';
import { capsulesOf, inSession, isOwnTurn } from './entries.ts';
import { latestEntries } from './event-time.ts';
import { tidyList } from './extract/local.ts';
import { plainCapsule } from './plain-capsule.ts';
import { decisionText, lastWork, openSteps, stillFailing } from './progress.ts';

/** Of a longer session, the end is summed up. */
const MOST_TURNS = 200;
const MOST_LINES = 8;
const LINE_LIMIT = 240;

/** A session has one checkpoint, which is revised as the session goes on. */
export function checkpointId({ agentKind, agentSessionId }: Partial<SessionRef>): string {
  return hash('checkpoint', agentKind, agentSessionId);
}

function section(title: string, texts: string[]): string[] {
  const lines = [...new Set(texts)].filter(Boolean).slice(-MOST_LINES);
  return lines.length > 0 ? [`${title}:\n${lines.map((line) => `- ${oneLine(line, LINE_LIMIT)}`).join('\n')}`] : [];
}

function summary(session: SessionRef, turns: Capsule[]): Capsule | undefined {
  const standing = turns.filter(({ supersededBy }) => !supersededBy);
  const last = lastWork(turns);
  const end = turns.at(-1);
  if (!end) return undefined;
  const touchedPaths = [...new Set(turns.flatMap((turn) => turn.touchedPaths))];
  const failing = stillFailing(turns).map(({ text }) => text);
  const steps = tidyList(openSteps(turns).map(({ text }) => text));
  const text = [
    `${plural(turns.length, 'turn')} with ${session.agentKind}, ${plural(touchedPaths.length, 'file')} changed.`,
    ...section('Decided', standing.filter(({ decidedBy }) => decidedBy).map(decisionText)),
    ...section(
      'Done or found',
      standing.filter(({ decidedBy }) => !decidedBy).map(({ decision }) => decision),
    ),
    ...section('Failing', failing),
    ...section('Next', steps),
  ];
  return plainCapsule({
    id: checkpointId(session),
    tsMs: end.tsMs,
    source: 'checkpoint',
    category: 'checkpoint',
    ...session,
    intent: standing[0]?.intent ?? '',
    decision: last?.decision ?? '',
    nextSteps: tidyList([...failing, ...steps]),
    symbols: mergeSymbols(touchedPaths),
    touchedPaths: touchedPaths.slice(0, SYMBOL_LIMIT),
    assistantText: text.join('\n\n'),
    ...(end.branch && { branch: end.branch }),
  });
}

/**
 * Makes a session's checkpoint agree with its turns, and returns it. A session with fewer than `fewestTurns` gets no
 * new one, and one with no turns left loses its own.
 */
export function updateCheckpoint(log: CapsuleLog, session: SessionRef, fewestTurns = 1): Capsule | undefined {
  const entries = latestEntries(log, MOST_TURNS, (entry) => isOwnTurn(entry) && inSession(entry, session));
  const stored = log.get(checkpointId(session));
  if (!stored && entries.length < fewestTurns) return undefined;
  const made = summary(session, capsulesOf(log, entries.reverse()));
  if (!made) log.remove([checkpointId(session)]);
  else if (!isDeepStrictEqual({ ...stored, ...made }, stored)) log.put(made);
  return log.get(checkpointId(session));
}

/** The session of the latest turn that matches. */
export function latestSession(
  log: CapsuleLog,
  matches: (session: Partial<SessionRef>) => boolean,
): SessionRef | undefined {
  const [latest] = latestEntries(log, 1, (entry) => isOwnTurn(entry) && matches(entry));
  const { agentKind, agentSessionId } = latest ?? {};
  return agentKind && agentSessionId ? { agentKind, agentSessionId } : undefined;
}
