import { z } from 'zod';
import type { SessionRef } from '../../protocol/journal.ts';
import { scopeSchema } from '../../protocol/method.ts';

/** The sessions of a scope. With `sinceTsMs`, only those active since then, and of those only what they did since. */
export const someSessions = scopeSchema.extend({
  agentKind: z.string().min(1).optional(),
  sinceTsMs: z.number().optional(),
});
/** One session: a unique prefix of its id is enough, and without one the latest is meant. */
export const oneSession = someSessions
  .omit({ sinceTsMs: true })
  .extend({ agentSessionId: z.string().min(1).optional() });
export type Selection = z.infer<typeof someSessions> & z.infer<typeof oneSession>;

export const rowLimit = (usual: number): z.ZodDefault<z.ZodNumber> => z.number().int().min(1).max(1000).default(usual);

/** A session, and the workspace that holds it. */
export interface SessionAddress extends SessionRef {
  workspaceId: string;
  workspaceName: string;
}
