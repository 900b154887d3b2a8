import { delegationsLog } from '../../learning/cost/logs.ts';
import { History } from '../../learning/history.ts';
import { outcomesLog, requestsLog } from '../../learning/outcomes/logs.ts';
import { attemptsLog, workflowsLog } from '../../learning/workflows/logs.ts';
import { Miner } from '../../learning/workflows/miner.ts';
import { turnCapsuleId } from '../../memory/turn-capsule.ts';
import type { learningMethods } from '../../protocol/learning.ts';
import type { Feature, Services } from '../feature.ts';
import { reportHandlers } from './learning/reports.ts';
import { watchSession } from './learning/watcher.ts';
import { workflowHandlers } from './learning/workflows.ts';

export function learningFeature(services: Services): Feature<typeof learningMethods> {
  const history = new History({
    policy: () => services.settings().delegation.policy,
    pushedBack: ({ capsules }, session, turnKey) => capsules.get(turnCapsuleId(session, turnKey))?.pushback === true,
  });
  const miner = new Miner(history, services.llm);
  return {
    methods: { ...reportHandlers(services, history), ...workflowHandlers(services, miner) },
    watch: (workspace, session) => watchSession(services, history, workspace, session),
    logs: [requestsLog, outcomesLog, delegationsLog, workflowsLog, attemptsLog],
    erase(workspace, { spans, everything }) {
      if (spans.length === 0 && !everything) return;
      history.erase(workspace);
      miner.stop(workspace);
    },
  };
}
