import { turnCapsuleId } from '../../protocol/capsule.ts';
import type { Feature, Services } from '../../session/feature.ts';
import { delegationsLog } from '../cost/logs.ts';
import { outcomesLog, requestsLog } from '../outcomes/logs.ts';
import { workflowHandlers } from '../workflows/feature.ts';
import { attemptsLog, workflowsLog } from '../workflows/logs.ts';
import { Miner } from '../workflows/miner.ts';
import type { learningMethods } from './api.ts';
import { History } from './history.ts';
import { reportHandlers } from './reports.ts';
import { watchSession } from './watcher.ts';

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
