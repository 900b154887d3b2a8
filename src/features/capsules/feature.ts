import { UserError } from '../../base/errors.ts';
import { namesSession } from '../../protocol/journal.ts';
import type { Scope } from '../../protocol/method.ts';
import type { Feature, Services } from '../../session/feature.ts';
import type { Workspace } from '../../store/workspace.ts';
import { sourceHandlers } from './adding.ts';
import type { capsuleMethods } from './api.ts';
import { checkpointId, latestSession, updateCheckpoint } from './checkpoint.ts';
import { capsulesOf, inSession, newestEntries } from './entries.ts';
import { eraseMemory, madeFrom } from './erase.ts';
import { CATCH_UP_MS, type Keeper } from './keeper.ts';
import { LlmPass } from './llm-pass.ts';

export function capsulesFeature(
  services: Services,
  keeperOf: (workspace: Workspace) => Keeper,
): Feature<typeof capsuleMethods> {
  const { workspaces, background, gate } = services;
  const llmPass = new LlmPass(services);

  async function caughtUp(scope: Scope): Promise<Workspace[]> {
    const chosen = await workspaces.select(scope);
    await background.drain('keywords', CATCH_UP_MS);
    return chosen;
  }

  return {
    methods: {
      ...sourceHandlers(services),

      async checkpoint({ agentSessionId, ...scope }) {
        const [workspace] = await caughtUp(scope);
        const isWanted = (session: { agentSessionId?: string }): boolean =>
          agentSessionId === undefined || namesSession(agentSessionId, session.agentSessionId);
        const session = workspace && latestSession(workspace.capsules, isWanted);
        if (!session) return null;
        const capsule = updateCheckpoint(workspace.capsules, session);
        if (capsule) return workspace.view(capsule);
        throw new UserError(
          `That session's checkpoint, ${checkpointId(session)}, was forgotten and is not made again.`,
        );
      },

      async checkpoints({ limit, ...scope }) {
        const views = (await caughtUp(scope)).flatMap((workspace) => {
          const entries = newestEntries(workspace.capsules, limit, ({ source }) => source === 'checkpoint');
          return capsulesOf(workspace.capsules, entries).map((capsule) => workspace.view(capsule));
        });
        return views.sort((one, other) => other.tsMs - one.tsMs).slice(0, limit);
      },
    },
    start() {
      workspaces.each((workspace) => {
        keeperOf(workspace);
        llmPass.follow(workspace);
      });
    },
    watch: (workspace, session) => ({
      react({ event, origin, root }) {
        if (origin !== 'live' || event.agentId !== undefined) return [];
        const keeper = keeperOf(workspace);
        if (event.type === 'session-end') keeper.sumUp(session);
        if (/^(?:session-start|session-end|turn|stop)$/.test(event.type)) keeper.readGit(root, gate);
        if (event.type !== 'session-start') return [];
        const before = latestSession(workspace.capsules, (other) => !inSession(other, session));
        if (before && event.reason === 'new') keeper.sumUp(before);
        keeper.readMemoryFiles(root, gate);
        return [];
      },
    }),
    madeFrom: ({ capsules }, erasure) => madeFrom(capsules, erasure),
    erase: (workspace, erasure) => eraseMemory(workspace, keeperOf(workspace), erasure),
    problems: () => llmPass.problems(),
  };
}
