import { UsageError } from '../../base/errors.ts';
import { rulesOf } from '../../memory/rules/rulebook.ts';
import type { reshapeMethods } from '../../protocol/core.ts';
import type { Handlers } from '../../protocol/method.ts';
import { mergeInto } from '../../store/merge.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Workspaces } from '../../store/workspaces.ts';
import type { Forgetter } from '../forget/forgetter.ts';
import type { Controls } from './control.ts';
import { describeWorkspace, findCapsule } from './data.ts';

/** As `waymark rules` lists them. A shorter id could be meant for a capsule. */
const RULE_PREFIX = 8;

function rulesNamed(workspace: Workspace, prefixes: string[]): string[] {
  const ids = rulesOf(workspace)
    .all()
    .map(({ id }) => id);
  return ids.filter((id) => prefixes.some((prefix) => prefix.length >= RULE_PREFIX && id.startsWith(prefix)));
}

/** Listings shorten a session's id. The whole one is offered and never assumed, as "s1" also starts "s10". */
function sessionStarting(workspaces: Workspace[], prefix: string): string | undefined {
  const sessions = workspaces.flatMap(({ journal }) => journal.sessions());
  return sessions.find(({ agentSessionId }) => agentSessionId.startsWith(prefix))?.agentSessionId;
}

/** The methods that change what is already stored. */
export function reshapeHandlers(
  workspaces: Workspaces,
  forgetter: Forgetter,
  controls: Pick<Controls, 'drain' | 'stop'>,
): Handlers<typeof reshapeMethods> {
  return {
    async forget({ ids, agentSessionId, wholeWorkspace, ...scope }) {
      if (ids.length === 0 && !agentSessionId && !wholeWorkspace) {
        throw new UsageError('ids: expected some, or else agentSessionId or wholeWorkspace');
      }
      const wholes = wholeWorkspace ? await workspaces.select(scope) : [];
      await controls.drain('keywords');
      const here = ids.length > 0 && (scope.directory || scope.workspaceId) ? await workspaces.select(scope) : [];
      const found = ids.flatMap((id) => findCapsule(workspaces.all(), id));
      const total = { matched: 0, sessions: 0, rules: 0 };
      for (const workspace of workspaces.all()) {
        const own = found.filter((hit) => hit.workspace === workspace).map(({ id }) => id);
        const everything = wholes.includes(workspace);
        // One rule has one id in every project, so only the project at hand loses it.
        const ruleIds = here.includes(workspace) ? rulesNamed(workspace, ids) : [];
        if (own.length + ruleIds.length === 0 && !agentSessionId && !everything) continue;
        const { matched, sessions } = await forgetter.forget(workspace, {
          ids: own,
          ruleIds,
          agentSessionId,
          everything,
        });
        total.matched += matched;
        total.sessions += sessions;
        total.rules += ruleIds.length;
      }
      const missed = total.matched + total.sessions === 0 ? agentSessionId : undefined;
      return { ...total, longerSessionId: missed && sessionStarting(workspaces.all(), missed) };
    },

    async mergeWorkspaces(params) {
      const [from, into] = [workspaces.byId(params.from), workspaces.byId(params.into)];
      if (from === into) throw new UsageError('into: expected another workspace than `from`');
      await controls.drain('enrich');
      mergeInto(into, from);
      workspaces.retire(from);
      // Features hold the smaller logs in memory, and a new daemon reads them afresh.
      controls.stop();
      return describeWorkspace(into);
    },
  };
}
