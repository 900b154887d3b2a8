import { UsageError } from '../../base/errors.ts';
import type { reshapeMethods } from '../../protocol/core.ts';
import type { Handlers } from '../../protocol/method.ts';
import { mergeInto } from '../../store/merge.ts';
import type { Workspaces } from '../../store/workspaces.ts';
import type { Forgetter } from '../forget/forgetter.ts';
import type { Controls } from './control.ts';
import { describeWorkspace, findCapsule } from './data.ts';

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
      const found = ids.flatMap((id) => findCapsule(workspaces.all(), id));
      const total = { matched: 0, sessions: 0 };
      for (const workspace of workspaces.all()) {
        const own = found.filter((hit) => hit.workspace === workspace).map(({ id }) => id);
        const everything = wholes.includes(workspace);
        if (own.length === 0 && !agentSessionId && !everything) continue;
        const { matched, sessions } = await forgetter.forget(workspace, { ids: own, agentSessionId, everything });
        total.matched += matched;
        total.sessions += sessions;
      }
      return total;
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
