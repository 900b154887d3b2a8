import type { SessionRef } from '../../protocol/journal.ts';
import type { Cause } from '../../protocol/verdict.ts';
import type { SessionModel } from '../../session/model.ts';
import { callsIn, ofType, pastTurns } from '../../session/replay.ts';
import { readCosts, type SessionCosts } from '../cost/session-costs.ts';
import type { Decision } from '../outcomes/api.ts';
import { type CoachTotals, coachTotals } from '../outcomes/coach.ts';
import { readDecision } from '../outcomes/decision.ts';
import { type Ending, readEnding } from '../outcomes/ending.ts';
import { readTime, type TurnTime } from '../outcomes/time.ts';
import { readTrouble, type Trouble } from '../outcomes/trouble.ts';
import { readSteps, type Step } from '../workflows/steps.ts';
import { commonest, groupBy } from './tally.ts';

/** A few kilobytes that stand for a session's journal in every report. */
export interface Digest extends SessionRef {
  firstTsMs: number;
  lastTsMs: number;
  lastSeq: number;
  turns: number;
  toolCalls: number;
  /** Null when no person's request was seen. */
  decision: Decision | null;
  tools: string[];
  ending: Ending;
  trouble: Trouble;
  coach: CoachTotals;
  time: TurnTime[];
  notes: Partial<Record<Cause, number>>;
  costs: SessionCosts;
  steps: Step[];
}

/** More than any client offers without MCP servers. */
const TOOLS_LIMIT = 30;

/** Undefined for a session in which nothing was asked, done or spent. */
export function digestSession({ agentKind, agentSessionId }: SessionRef, model: SessionModel): Digest | undefined {
  const all = pastTurns(model);
  const events = all.flatMap((turn) => turn.events);
  const turns = all.filter(({ request, record, events }) => request || record || callsIn(events).length > 0);
  const times = events.flatMap(({ type, tsMs }) => (type === 'session-start' || type === 'session-end' ? [] : tsMs));
  if (turns.length === 0 && !events.some(({ type }) => type === 'request')) return undefined;

  const calls = callsIn(events);
  // In the short form a call's name is its whole command.
  const names = calls.map(({ name, command, kind }) => (name === command ? kind : name));
  const tools = commonest(names, TOOLS_LIMIT);
  const first = turns.find(({ request }) => request);
  const causes = ofType(events, 'note').flatMap(({ note }) => note.causes);
  return {
    agentKind,
    agentSessionId,
    firstTsMs: times.reduce((a, b) => Math.min(a, b)),
    lastTsMs: times.reduce((a, b) => Math.max(a, b)),
    lastSeq: events.reduce((last, { seq }) => Math.max(last, seq), 0),
    turns: turns.filter(({ request, record }) => request || record).length,
    toolCalls: calls.length,
    decision: first ? { ...readDecision(first.request, first.tsMs), tools } : null,
    tools,
    ending: readEnding(turns, model.checks),
    trouble: readTrouble(calls),
    coach: coachTotals(turns),
    time: turns.map(readTime),
    notes: Object.fromEntries([...groupBy(causes, (cause) => cause)].map(([cause, same]) => [cause, same.length])),
    costs: readCosts(agentKind, events, turns),
    steps: readSteps(turns),
  };
}
