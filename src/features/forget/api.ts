import { z } from 'zod';
import type { WorkspaceInfo } from '../../protocol/core.ts';
import { method, scopeSchema } from '../../protocol/method.ts';

/** What `forget` erased or, under `dryRun`, would erase. */
export interface Forgotten {
  /** Counts of the capsules, whole sessions and rules that were named. */
  matched: number;
  sessions: number;
  rules: number;
  /** All that goes or changes, by kind, with the first 100 of each. */
  affected: { kind: string; fate: 'erased' | 'revised'; count: number; items: { id: string; text: string }[] }[];
  /** A session whose id starts with the one given, when that matched none. */
  longerSessionId?: string;
}

export const forgetMethods = {
  /** Moves all of one workspace into another. The daemon then restarts. */
  mergeWorkspaces: method(z.object({ from: z.string(), into: z.string() })).returns<WorkspaceInfo>(),
  /** Ids are looked for in every workspace. `agentKind` is needed only where two agents have the session's id. */
  forget: method(
    scopeSchema.extend({
      ids: z.array(z.string().min(1)).default([]),
      agentSessionId: z.string().min(1).optional(),
      agentKind: z.string().min(1).optional(),
      wholeWorkspace: z.boolean().optional(),
      dryRun: z.boolean().default(false),
    }),
  ).returns<Forgotten>(),
};
