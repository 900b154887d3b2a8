import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { orderBy } from 'es-toolkit';
import { skillFolders } from '../../agents/setup/skill-folders.ts';
import { UserError } from '../../base/errors.ts';
import type { Scope } from '../../protocol/method.ts';
import type { Feature, Services } from '../../session/feature.ts';
import type { Workspace } from '../../store/workspace.ts';
import { findById, notFound } from '../history/find.ts';
import type { History } from '../history/history.ts';
import type { workflowMethods } from './api.ts';
import { attemptsLog, workflowsLog } from './logs.ts';
import { Miner } from './miner.ts';
import type { StoredWorkflow } from './review.ts';

/** Used while no agent is installed: Claude Code, OpenCode and Copilot CLI all read it. */
const COMMON_SKILL_FOLDER = join('.claude', 'skills');
const STATUS_ORDER = ['proposed', 'accepted', 'rejected'];

/** Loaded on first use: its Markdown and YAML parsers would slow the daemon's start. */
const review = () => import('./review.ts');

function storedIn(workspaces: Workspace[]): StoredWorkflow[] {
  return workspaces.flatMap((workspace) =>
    workflowsLog
      .of(workspace)
      .all()
      .map((record) => ({ workspace, record })),
  );
}

export function workflowsFeature(services: Services, history: History): Feature<typeof workflowMethods> {
  const { workspaces, settings, home, llm } = services;
  const miner = new Miner(history, llm);

  /** A workflow is looked for in the scope, and then everywhere. */
  async function oneWorkflow({ id, ...scope }: Scope & { id: string }): Promise<StoredWorkflow> {
    const among = (some: Workspace[]): StoredWorkflow | undefined =>
      findById(
        storedIn(some),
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
    logs: [workflowsLog, attemptsLog],
    erase(workspace, { spans, everything }) {
      if (spans.length > 0 || everything) miner.stop(workspace);
    },
    methods: {
      async workflows({ mine, ...scope }, cancelled) {
        const selected = await workspaces.select(scope);
        if (mine === 'if-free' ? !llm.configured : mine)
          await miner.run(selected, settings().workflows.minSessions, cancelled);
        const { viewOf } = await review();
        const found = storedIn(selected).map(viewOf);
        return orderBy(found, [({ status }) => STATUS_ORDER.indexOf(status), 'sessions', 'id'], ['asc', 'desc', 'asc']);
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
    },
  };
}
