import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { skillFolders } from '../../agents/setup/skill-folders.ts';
import { UserError } from '../../base/errors.ts';
import type { Handlers, Scope } from '../../protocol/method.ts';
import type { Services } from '../../session/feature.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { workflowMethods } from '../history/api.ts';
import { findById, notFound } from '../history/find.ts';
import { attemptsLog, workflowsLog } from './logs.ts';
import type { Miner } from './miner.ts';
import type { Placed } from './review.ts';

/** Used while no agent is installed: Claude Code, OpenCode and Copilot CLI all read it. */
const COMMON_SKILL_FOLDER = join('.claude', 'skills');
const STATUS_ORDER = ['proposed', 'accepted', 'rejected'];

/** Loaded on first use: its Markdown and YAML parsers would slow the daemon's start. */
const review = () => import('./review.ts');

function placedIn(workspaces: Workspace[]): Placed[] {
  return workspaces.flatMap((workspace) =>
    workflowsLog
      .of(workspace)
      .all()
      .map((record) => ({ workspace, record })),
  );
}

export function workflowHandlers(
  { workspaces, settings, home, llm }: Services,
  miner: Miner,
): Handlers<typeof workflowMethods> {
  /** A workflow is looked for in the scope, and then everywhere. */
  async function oneWorkflow({ id, ...scope }: Scope & { id: string }): Promise<Placed> {
    const among = (some: Workspace[]): Placed | undefined =>
      findById(
        placedIn(some),
        id,
        ({ record }) => record.id,
        ({ workspace }) => `--in ${workspace.id}`,
      );
    return among(await workspaces.select(scope)) ?? among(workspaces.all()) ?? notFound('workflow', id, 'workflows');
  }

  /** The checkout that the user is in, if it is one of the workspace's; a worktree has skills of its own. */
  async function projectRoot(workspace: Workspace, directory?: string): Promise<string> {
    if (directory !== undefined && (await workspaces.select({ directory })).includes(workspace)) {
      return (await workspaces.open(directory)).root;
    }
    if (existsSync(workspace.root)) return workspace.root;
    throw new UserError(
      `The project's folder, ${workspace.root}, is gone. Add --user to keep the skill in your own folders.`,
    );
  }

  return {
    async workflows({ mine, ...scope }, cancelled) {
      const selected = await workspaces.select(scope);
      if (mine === 'if-free' ? !llm.configured : mine)
        await miner.run(selected, settings().workflows.minSessions, cancelled);
      const { viewOf } = await review();
      return placedIn(selected)
        .map(viewOf)
        .sort(
          (a, b) =>
            STATUS_ORDER.indexOf(a.status) - STATUS_ORDER.indexOf(b.status) ||
            b.sessions - a.sessions ||
            a.id.localeCompare(b.id),
        );
    },
    workflow: async (params) => (await review()).viewOf(await oneWorkflow(params)),
    async acceptWorkflow(params) {
      const { accept } = await review();
      const { workspace } = await oneWorkflow(params);
      const root = params.user ? undefined : await projectRoot(workspace, params.directory);
      const installed = skillFolders(home, root);
      const folders = installed.length > 0 ? installed : [join(root ?? homedir(), COMMON_SKILL_FOLDER)];
      return accept(await oneWorkflow({ id: params.id, workspaceId: workspace.id }), folders);
    },
    rejectWorkflow: async (params) => (await review()).reject(await oneWorkflow(params)),
    revertWorkflow: async (params) => (await review()).revert(await oneWorkflow(params)),
    async miningAttempts({ limit, ...scope }) {
      const attempts = (await workspaces.select(scope)).flatMap((workspace) => attemptsLog.of(workspace).all());
      return attempts
        .reverse()
        .sort((a, b) => b.tsMs - a.tsMs)
        .slice(0, limit)
        .map(({ tsMs, workflowId, result, reason, sessions }) => ({ tsMs, workflowId, result, reason, sessions }));
    },
  };
}
