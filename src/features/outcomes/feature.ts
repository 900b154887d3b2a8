import type { Feature, Services } from '../../session/feature.ts';
import { sessionId } from '../../store/journal.ts';
import { notesLog } from '../../store/notes-log.ts';
import { redactDeep } from '../../text/redact.ts';
import { addressOf, type History, hasWork, type PastSession } from '../history/history.ts';
import { type Analysis, analysisSchema, type Outcome, type OutcomeResult, type outcomeMethods } from './api.ts';
import { readDecision } from './decision.ts';
import { inferOutcome, observed } from './infer.ts';
import { insightsOf } from './insights.ts';
import { decisionLine, logSessions, outcomeLine, outcomesLog, requestsLog } from './logs.ts';

/** A person's verdict. What they leave out of the analysis is read from the session. */
function verdictOn({ ending, decision }: PastSession, result: OutcomeResult, analysis: Analysis): Outcome {
  const tsMs = Date.now();
  const { failurePoint, rootCause } = (result !== 'success' && inferOutcome(ending, false, tsMs)) || {};
  const read = { ...observed(ending), failurePoint, rootCause, trigger: ending.closing?.text ?? decision?.request };
  return { tsMs, result, inferred: false, evidence: [], ...read, ...redactDeep(analysis) };
}

/** An MCP server outlives `/clear`, and then still names the session that has ended. */
async function callerOf(history: History, id: string | undefined): Promise<PastSession | undefined> {
  const session = (id ? await history.select({ all: true }) : []).find(({ agentSessionId }) => agentSessionId === id);
  const events = session ? [...session.workspace.journal.read(session)] : [];
  const last = events.findLast(({ type, agentId, late }) => /^(?:prompt|session-end)$/.test(type) && !agentId && !late);
  return last?.type === 'session-end' ? undefined : session;
}

export function outcomesFeature({ workspaces }: Services, history: History): Feature<typeof outcomeMethods> {
  history.listeners.push(logSessions);
  return {
    logs: [requestsLog, outcomesLog],
    watch(workspace, session) {
      const [id, log] = [sessionId(session), requestsLog.of(workspace)];
      return {
        react({ event, origin }) {
          const request = event.type === 'prompt' ? event.text : event.type === 'turn' && event.userText;
          if (request && origin === 'live' && !event.agentId && !log.get(id))
            log.putUnflushed(decisionLine(session, readDecision(request, event.tsMs)));
          return [];
        },
      };
    },
    methods: {
      async recordOutcome(params) {
        const session = (await callerOf(history, params.callerId)) ?? (await history.find(params));
        const outcome = verdictOn(session, params.result, analysisSchema.parse(params));
        outcomesLog.of(session.workspace).put(outcomeLine(session, outcome));
        return { ...addressOf(session), request: session.decision?.request ?? '', ...outcome };
      },
      async insights(params) {
        const sessions = (await history.select(params)).filter(hasWork);
        const ids = new Set(sessions.map(sessionId));
        const notes = (await workspaces.select(params)).flatMap((workspace) => notesLog.of(workspace).all());
        const given = notes.filter((note) => ids.has(sessionId(note)) && note.tsMs >= (params.sinceTsMs ?? 0));
        return insightsOf(sessions, given);
      },
    },
  };
}
