import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { UserError } from '../../base/errors.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';
import type { Handlers, Scope } from '../../protocol/method.ts';
import type { Services } from '../../session/feature.ts';
import type { Workspace } from '../../store/workspace.ts';
import { isPath } from '../../text/symbols.ts';
import type { memoryMethods } from '../capsules/api.ts';
import { checkpointId, latestSession, updateCheckpoint } from '../capsules/checkpoint.ts';
import { capsulesOf, newestEntries, oldestFirst } from '../capsules/entries.ts';
import { searchMethods } from '../search/api.ts';
import { EMPTY_BRIEF, pathBrief, workspaceBrief } from './briefing.ts';
import { isLink, isOnTopic, restOfChains } from './trace.ts';

export type Search = Pick<Handlers<typeof searchMethods>, 'query' | 'list'>;
type Orientation = Pick<Handlers<typeof memoryMethods>, 'brief' | 'trace' | 'checkpoint' | 'checkpoints'>;

/** The latest turns are waited for this long; during a large import, the answer is from what is there. */
const CATCH_UP_MS = 2000;
const MOST_ABOUT_A_PATH = 300;
const MOST_HITS = 100;

/** The methods that tell where a project stands and how it got there. */
export function orientationHandlers({ workspaces, background }: Services, search: Search): Orientation {
  async function caughtUp(scope: Scope): Promise<Workspace[]> {
    const chosen = await workspaces.select(scope);
    await background.drain('keywords', CATCH_UP_MS);
    return chosen;
  }

  /** A path as capsules hold it: from the project's root, which is the empty path. */
  async function projectPath({ directory, workspaceId, all }: Scope, path: string): Promise<string> {
    if (!directory || workspaceId || all || !(isAbsolute(path) || existsSync(resolve(directory, path)))) {
      return path.replace(/^\.\/|\/$/g, '');
    }
    const { root } = await workspaces.open(directory);
    return relative(root, resolve(await realpath(directory), path)).replaceAll(sep, '/');
  }

  function about(scope: Scope, path: string, signal: AbortSignal): CapsuleView[] | Promise<CapsuleView[]> {
    return search.list({ ...scope, symbol: path || undefined, limit: MOST_ABOUT_A_PATH, offset: 0 }, signal);
  }

  async function linksOf(scope: Scope, target: string, signal: AbortSignal): Promise<CapsuleView[]> {
    const named = await about(scope, await projectPath(scope, target), signal);
    if (named.length > 0 && (isPath(target) || /[/\\]|^\.$/.test(target))) return named;
    const query = searchMethods.query.params.parse({ ...scope, text: target, limit: MOST_HITS, rerank: false });
    const hits = (await search.query(query, signal)).filter((hit) => isOnTopic(hit, target));
    return [...named, ...hits.map(({ match: _, changedPaths: __, replacedBy: ___, ...capsule }) => capsule)];
  }

  return {
    async brief({ path, ...scope }, signal) {
      const [workspace] = await caughtUp(scope);
      if (!workspace) return EMPTY_BRIEF;
      const place = path ? await projectPath(scope, path) : '';
      return place ? pathBrief(workspace, place, await about(scope, place, signal)) : workspaceBrief(workspace);
    },

    async trace({ target, limit, ...scope }, signal) {
      const chosen = await caughtUp(scope);
      const found = chosen.length > 0 ? await linksOf(scope, target, signal) : [];
      const rest = chosen.flatMap((workspace) =>
        restOfChains(workspace.capsules, found).map((link) => workspace.view(link)),
      );
      const links = [...new Map([...found, ...rest].filter(isLink).map((link) => [link.id, link])).values()].sort(
        oldestFirst,
      );
      // When not all fit, reports of work give way to choices.
      const kept = links.toSorted((one, other) => Number(Boolean(one.decidedBy)) - Number(Boolean(other.decidedBy)));
      return kept.slice(-limit).sort(oldestFirst);
    },

    async checkpoint({ agentSessionId, ...scope }) {
      const [workspace] = await caughtUp(scope);
      const isWanted = (session: { agentSessionId?: string }): boolean =>
        agentSessionId === undefined || session.agentSessionId === agentSessionId;
      const session = workspace && latestSession(workspace.capsules, isWanted);
      if (!session) return null;
      const capsule = updateCheckpoint(workspace.capsules, session);
      if (!capsule)
        throw new UserError(
          `That session's checkpoint, ${checkpointId(session)}, was forgotten and is not made again.`,
        );
      return workspace.view(capsule);
    },

    async checkpoints({ limit, ...scope }) {
      const views = (await caughtUp(scope)).flatMap((workspace) => {
        const entries = newestEntries(workspace.capsules, limit, ({ source }) => source === 'checkpoint');
        return capsulesOf(workspace.capsules, entries).map((capsule) => workspace.view(capsule));
      });
      return views.sort((one, other) => other.tsMs - one.tsMs).slice(0, limit);
    },
  };
}
