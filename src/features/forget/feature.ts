import { UsageError } from '../../base/errors.ts';
import type { Handlers } from '../../protocol/method.ts';
import type { Controls } from '../../session/feature.ts';
import { mergeInto } from '../../store/merge.ts';
import type { Workspaces } from '../../store/workspaces.ts';
import { describeWorkspace } from '../capsules/reading.ts';
import type { forgetMethods } from './api.ts';
import type { Forgetter } from './forgetter.ts';
import { forget } from './request.ts';

/** The methods that change what is already stored. */
export function forgetHandlers(
  workspaces: Workspaces,
  forgetter: Forgetter,
  controls: Pick<Controls, 'drain' | 'stop'>,
): Handlers<typeof forgetMethods> {
  return {
    forget: (request) => controls.drain('keywords').then(() => forget(request, workspaces, forgetter)),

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
