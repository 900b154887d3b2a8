import type { Feature, Services } from '../../session/feature.ts';
import { perWorkspace } from '../../store/workspace.ts';
import { orientationHandlers, type Search } from '../brief/feature.ts';
import { ruleHandlers } from '../facts/feature.ts';
import { rulesLog } from '../facts/rules/rulebook.ts';
import { MemoryWatcher } from '../facts/watcher.ts';
import { sourceHandlers } from './adding.ts';
import type { memoryMethods } from './api.ts';
import { eraseMemory, madeFrom } from './erase.ts';
import { Keeper } from './keeper.ts';
import { LlmPass } from './llm-pass.ts';

export function memoryFeature(services: Services, search: Search): Feature<typeof memoryMethods> {
  const { workspaces, background } = services;
  const keeperOf = perWorkspace((workspace) => new Keeper(workspace, background));
  const llmPass = new LlmPass(services);
  return {
    methods: { ...orientationHandlers(services, search), ...ruleHandlers(workspaces), ...sourceHandlers(services) },
    start() {
      workspaces.each((workspace) => {
        keeperOf(workspace);
        llmPass.follow(workspace);
      });
    },
    watch: (workspace, session) => new MemoryWatcher(services, workspace, session, keeperOf(workspace)),
    logs: [rulesLog],
    madeFrom: ({ capsules }, erasure) => madeFrom(capsules, erasure),
    erase: (workspace, erasure) => eraseMemory(workspace, keeperOf(workspace), erasure),
    problems: () => llmPass.problems(),
  };
}
