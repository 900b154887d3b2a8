import type { SessionRef } from '../../protocol/journal.ts';
import type { Feature, Services, Watcher } from '../../session/feature.ts';
import type { Workspace } from '../../store/workspace.ts';
import { ownSpending } from '../distill/spending.ts';
import { addressOf, type History } from '../history/history.ts';
import { advise, violationAt } from './advice.ts';
import type { costMethods } from './api.ts';
import { counted, DelegationTracker } from './delegation.ts';
import { delegationsLog, logReset, logViolation, owedLines, resetSeq } from './logs.ts';
import { costReport, delegationSummary } from './report.ts';

/** Logs a live session's violations as they happen, and says what the delegation policy asks for. */
function watch({ settings }: Services, workspace: Workspace, session: SessionRef): Watcher {
  const tracker = new DelegationTracker(session.agentKind);
  return {
    observe: (event) => tracker.observe(event),
    react({ event, origin }) {
      if (event.type !== 'tool' && event.type !== 'before-tool') return [];
      if (tracker.violations.length === 0 && tracker.lastHandover?.seq !== event.seq) return [];
      const { policy } = settings().delegation;
      const violation = violationAt(event, tracker, policy);
      if (violation && origin === 'live') logViolation(workspace, session, policy, violation);
      const finding = advise(event, tracker, policy, resetSeq(workspace, session));
      return finding ? [finding] : [];
    },
  };
}

export function costFeature(services: Services, history: History): Feature<typeof costMethods> {
  const { settings } = services;
  history.listeners.push((workspace, sessions) => {
    const { policy } = settings().delegation;
    const owed = sessions.flatMap((session) =>
      owedLines(workspace, session, policy, counted(session.costs.delegation.violations, policy)),
    );
    if (owed.length > 0) delegationsLog.of(workspace).put(...owed);
  });
  return {
    logs: [delegationsLog],
    watch: (workspace, session) => watch(services, workspace, session),
    methods: {
      async cost(params) {
        const sessions = await history.select(params);
        return { ...costReport(sessions, settings(), params.limit), own: ownSpending(services.llm, sessions, params) };
      },
      async resetBreaker(params) {
        const session = await history.find(params);
        const { breakerTripped } = delegationSummary(session, settings().delegation.policy);
        logReset(session.workspace, session, session.lastSeq);
        return { ...addressOf(session), wasTripped: breakerTripped };
      },
    },
  };
}
