import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';
import type { Handlers, Scope } from '../../protocol/method.ts';
import type { Feature, Services } from '../../session/feature.ts';
import { isPath } from '../../text/symbols.ts';
import { oldestFirst } from '../capsules/entries.ts';
import { CATCH_UP_MS } from '../capsules/keeper.ts';
import { caughtUp } from '../facts/feature.ts';
import { searchMethods } from '../search/api.ts';
import type { briefMethods } from './api.ts';
import { briefOf, candidateOf } from './brief.ts';
import { factsForBrief } from './choose-facts.ts';
import { latestHandoff } from './handoff.ts';
import { progressOf, recentCapsules } from './progress.ts';
import { isLink, isOnTopic, restOfChains } from './trace.ts';
import { BriefWatcher, forgetNeighbours } from './watcher.ts';

type Search = Pick<Handlers<typeof searchMethods>, 'query' | 'list'>;

const MOST_ABOUT_A_PATH = 300;
/** As many as a brief of the whole project looks back. */
const RECENT_ABOUT_A_PATH = 12;
const MOST_HITS = 100;

/** Tells where a project stands and how it got there. */
export function briefFeature(services: Services, search: Search): Feature<typeof briefMethods> {
  const { workspaces } = services;

  /** A path as capsules hold it: from the project's root, which is the empty path. */
  async function projectPath({ directory, workspaceId, all }: Scope, path: string): Promise<string> {
    if (!directory || workspaceId || all || !(isAbsolute(path) || existsSync(resolve(directory, path)))) {
      return path.replace(/^\.\/|\/$/g, '');
    }
    const { root } = await workspaces.open(directory);
    const whole = resolve(await realpath(directory), path);
    const inside = relative(root, await realpath(whole).catch(() => whole));
    return (inside.startsWith('..') ? whole : inside).replaceAll(sep, '/');
  }

  function about(scope: Scope, path: string, signal: AbortSignal): CapsuleView[] | Promise<CapsuleView[]> {
    return search.list({ ...scope, symbol: path || undefined, limit: MOST_ABOUT_A_PATH, offset: 0 }, signal);
  }

  async function linksOf(scope: Scope, target: string, signal: AbortSignal): Promise<CapsuleView[]> {
    const named = await about(scope, await projectPath(scope, target), signal);
    // Files with like names have like words, and their history is not this one's.
    if (
      isPath(target) ||
      isAbsolute(target) ||
      target === '.' ||
      (/[/\\]/.test(target) && (named.length > 0 || !/\s/.test(target)))
    )
      return named;
    const query = searchMethods.query.params.parse({ ...scope, text: target, limit: MOST_HITS, rerank: false });
    const hits = (await search.query(query, signal)).filter((hit) => isOnTopic(hit, target));
    return [...named, ...hits.map(({ match: _, changedPaths: __, replacedBy: ___, ...capsule }) => capsule)];
  }

  return {
    methods: {
      async brief({ path: given, agentKind, ...scope }, signal) {
        const [place] = await caughtUp(services, scope);
        const path = (given && (await projectPath(scope, given))) || undefined;
        const work = path
          ? (await about(scope, path, signal)).filter(
              ({ source, origin }) => source !== 'checkpoint' && source !== 'doc' && !origin,
            )
          : [];
        const recent =
          path || !place ? work.slice(0, RECENT_ABOUT_A_PATH).reverse() : recentCapsules(place.workspace.capsules);
        const facts = place ? factsForBrief(place.workspace, { root: place.root, agentKind, path }) : [];
        const progress = place ? await progressOf(recent, place.root) : [];
        const { capsuleIds: _, recordIds: __, ...brief } = briefOf([...facts.map(candidateOf), ...progress]);
        return brief;
      },

      async trace({ target, limit, ...scope }, signal) {
        const chosen = await workspaces.select(scope);
        await services.background.drain('keywords', CATCH_UP_MS);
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

      async handoff({ agentSessionId: id, ...scope }) {
        const [workspace] = await workspaces.select(scope);
        const named =
          workspace?.journal
            .sessions()
            .filter((session) => id && (session.agentSessionId.startsWith(id) || session.id.startsWith(id))) ?? [];
        const exact = named.filter(({ agentSessionId }) => agentSessionId === id);
        const wanted = new Set((exact.length > 0 ? exact : named).map(({ agentSessionId }) => agentSessionId));
        if (id && wanted.size !== 1) {
          const problem = wanted.size === 0 ? 'There is no session' : 'More than one session starts with';
          throw new UserError(`${problem} ${oneLine(id)}. \`waymark sessions\` lists them.`);
        }
        return (
          (workspace && (await latestHandoff(workspace, ({ agentSessionId }) => !id || wanted.has(agentSessionId)))) ??
          null
        );
      },
    },
    watch: (workspace, session, model) => new BriefWatcher(services.models, workspace, session, model),
    erase: forgetNeighbours,
  };
}
