import type { Workspace } from '../../store/workspace.ts';
import type { MemorySummary } from './api.ts';

/** As many as the overview has room for. */
const LATEST = 5;

export function summariseMemory(workspaces: Workspace[]): MemorySummary {
  const standing: { workspace: Workspace; id: string; tsMs: number }[] = [];
  const agents = new Set<string>();
  let [capsules, replaced] = [0, 0];
  for (const workspace of workspaces) {
    for (const { id, tsMs, agentKind, decidedBy, supersededBy } of workspace.capsules.entries.values()) {
      capsules++;
      if (agentKind) agents.add(agentKind);
      if (supersededBy) replaced++;
      else if (decidedBy) standing.push({ workspace, id, tsMs });
    }
  }
  const latest = standing
    .sort((a, b) => b.tsMs - a.tsMs)
    .slice(0, LATEST)
    .flatMap(({ workspace, id }) => workspace.capsules.get(id) ?? [])
    .map(({ id, tsMs, decision, rationale }) => ({ id, tsMs, decision, rationale }));
  return { capsules, decisions: standing.length, replaced, agents: [...agents].sort(), latest };
}
