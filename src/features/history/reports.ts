import { UserError } from '../../base/errors.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { Handlers, Scope } from '../../protocol/method.ts';
import type { Services } from '../../session/feature.ts';
import { sessionId } from '../../store/journal.ts';
import { notesLog } from '../../store/notes-log.ts';
import { logReset } from '../cost/logs.ts';
import { costReport, delegationSummary } from '../cost/report.ts';
import { analysisSchema } from '../outcomes/api.ts';
import { insightsOf } from '../outcomes/insights.ts';
import { recordOutcome } from '../outcomes/record.ts';
import type { reportMethods } from './api.ts';
import { findById, notFound } from './find.ts';
import { type History, hasWork, type PastSession, placeOf } from './history.ts';
import { storyOf, summaryOf } from './story.ts';

type Selection = Scope & { sinceTsMs?: number; agentKind?: string };

export function reportHandlers({ workspaces, settings }: Services, history: History): Handlers<typeof reportMethods> {
  async function billedIn({ sinceTsMs = 0, agentKind, ...scope }: Selection): Promise<PastSession[]> {
    const sessions = await history.sessions(await workspaces.select(scope));
    return sessions.filter(
      (session) => session.lastTsMs >= sinceTsMs && (!agentKind || session.agentKind === agentKind),
    );
  }

  async function sessionsIn(selection: Selection): Promise<PastSession[]> {
    return (await billedIn(selection)).filter(hasWork);
  }

  /** A named session is looked for in the scope, and then everywhere. */
  async function oneSession({ agentSessionId, ...scope }: Scope & Partial<SessionRef>): Promise<PastSession> {
    const near = await sessionsIn(scope);
    if (agentSessionId === undefined) {
      if (near[0]) return near[0];
      throw new UserError(
        'No session has been recorded here. Run this in the project, or name a session with --session.',
      );
    }
    const among = (sessions: PastSession[]): PastSession | undefined =>
      findById(
        sessions,
        agentSessionId,
        (session) => session.agentSessionId,
        ({ agentKind, workspace }) => `${agentKind} in ${workspace.name}`,
      );
    return (
      among(near) ??
      among(await sessionsIn({ all: true, agentKind: scope.agentKind })) ??
      notFound('session', agentSessionId, 'sessions --all')
    );
  }

  return {
    async sessions({ offset, limit, ...scope }) {
      const sessions = await sessionsIn(scope);
      return {
        total: sessions.length,
        sessions: sessions.slice(offset, offset + limit).map((session) => summaryOf(session, settings())),
      };
    },
    async sessionStory(params) {
      const session = await oneSession(params);
      return storyOf(session, settings());
    },
    async recordOutcome(params) {
      const session = await oneSession(params);
      const outcome = recordOutcome(session, params.result, analysisSchema.parse(params));
      return { ...placeOf(session), request: session.decision?.request ?? '', ...outcome };
    },
    async insights(params) {
      const notes = (await workspaces.select(params)).flatMap((workspace) => notesLog.of(workspace).all());
      const sessions = await sessionsIn(params);
      const ids = new Set(sessions.map(sessionId));
      return insightsOf(
        sessions,
        notes.filter((note) => ids.has(sessionId(note))),
      );
    },
    async cost(params) {
      const sessions = params.agentSessionId === undefined ? await billedIn(params) : [await oneSession(params)];
      return costReport(sessions, settings(), params.limit);
    },
    async resetBreaker(params) {
      const session = await oneSession(params);
      const { breakerTripped } = delegationSummary(session, settings().delegation.policy);
      logReset(session.workspace, session, session.lastSeq);
      return { ...placeOf(session), wasTripped: breakerTripped };
    },
  };
}
