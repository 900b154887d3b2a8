import { z } from 'zod';
import type { CapsuleView } from '../../protocol/capsule.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import { method, scopeSchema } from '../../protocol/method.ts';
import type { BRIEF_TITLES } from './present.ts';

export type BriefPart = keyof typeof BRIEF_TITLES;

/** One line of a brief. `id` is that of its fact or capsule. */
export interface BriefItem {
  id: string;
  tsMs: number;
  text: string;
  /** For a fact, who said it. */
  by?: string;
  /** The teammate whose record it is. */
  author?: string;
}

export interface Brief extends Record<BriefPart, BriefItem[]> {
  /** What an agent is given at session start, without the note's mark. Null when there is nothing to say. */
  text: string | null;
}

/** What another agent needs to carry on with a session's work. */
export interface Handoff extends SessionRef {
  /** As an agent is given it. */
  text: string;
  lastTsMs: number;
  branch?: string;
  /** Whether the agent answered its last request. */
  isFinished: boolean;
  /** The latest request, after the earlier ones that it goes on with. Each is whole. */
  requests: string[];
  files: string[];
  /** The changes made, in order, each with what the next check showed. */
  tried: string[];
  failingChecks: string[];
  left: string[];
  lastReply?: string;
}

const oneWorkspace = scopeSchema.omit({ all: true });
const words = (limit: number): z.ZodString => z.string().trim().min(1).max(limit);

export const briefMethods = {
  /** `path`, a file or folder, narrows it to the work there. With `agentKind`, it leaves out what that agent loads. */
  brief: method(
    oneWorkspace.extend({ path: words(4096).optional(), agentKind: words(1024).optional() }),
  ).returns<Brief>(),
  /** The latest `limit` decisions on a file, folder or topic, oldest first. */
  trace: method(
    scopeSchema.extend({ target: words(4096), limit: z.number().int().min(1).max(200).default(20) }),
  ).returns<CapsuleView[]>(),
  /** By default of the latest session with work in it. Null if there is none. */
  handoff: method(oneWorkspace.extend({ agentSessionId: words(1024).optional() })).returns<Handoff | null>(),
};
