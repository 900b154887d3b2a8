import { rulesLog } from '../../memory/rules/rulebook.ts';
import type { memoryMethods } from '../../protocol/memory.ts';
import { perWorkspace } from '../../store/workspace.ts';
import type { Feature, Services } from '../feature.ts';
import { eraseMemory, madeFrom } from './memory/erase.ts';
import { Keeper } from './memory/keeper.ts';
import { LlmPass } from './memory/llm-pass.ts';
import { orientationHandlers, type Search } from './memory/orientation.ts';
import { ruleHandlers } from './memory/rules.ts';
import { sourceHandlers } from './memory/sources.ts';
import { MemoryWatcher } from './memory/watcher.ts';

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
