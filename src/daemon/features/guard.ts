import { UserError } from '../../base/errors.ts';
import type { guardMethods } from '../../protocol/guard.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Feature, Judge, Services } from '../feature.ts';

export interface GuardFeature extends Feature<typeof guardMethods> {
  judge(workspace: Workspace, session: SessionRef): Judge;
}

export function guardFeature(_services: Services): GuardFeature {
  return {
    methods: {
      notes: () => [],
      knownErrors: () => [],
      thumbsDown: ({ id }) => {
        throw new UserError(`No note has the id ${id}.`);
      },
    },
    judge: () => ({ choose: () => null, assess: () => ({ failureMode: 'none', failureSignals: [] }) }),
  };
}
