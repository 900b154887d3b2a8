import type { SessionRef } from '../../protocol/journal.ts';
import type { Services, Watcher } from '../../session/feature.ts';
import { sessionId } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import { advise, violationAt } from '../cost/advice.ts';
import { DelegationTracker } from '../cost/delegation.ts';
import { logViolation, resetSeq } from '../cost/logs.ts';
import { readDecision } from '../outcomes/decision.ts';
import { decisionLine, requestsLog } from '../outcomes/logs.ts';
import type { History } from './history.ts';

/**
 * Logs a live session's first request and its violations as they happen, and gives the delegation policy its voice.
 * History is logged in batches when a report first reads it, which keeps an import quick.
 */
export function watchSession(
  { settings, background }: Services,
  history: History,
  workspace: Workspace,
  session: SessionRef,
): Watcher {
  const id = sessionId(session);
  const tracker = new DelegationTracker(session.agentKind);
  return {
    observe: (event) => tracker.observe(event),
    react({ event, origin }) {
      const request = event.type === 'prompt' ? event.text : event.type === 'turn' && event.userText;
      if (request && origin === 'live' && !event.agentId && !requestsLog.of(workspace).get(id)) {
        requestsLog.of(workspace).jot(decisionLine(session, readDecision(request, event.tsMs)));
      }
      if (event.type === 'session-end' && origin === 'live') {
        background.run('enrich', `learn from session ${id}`, () => history.session(workspace, session));
      }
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
