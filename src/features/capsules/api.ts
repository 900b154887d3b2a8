import { z } from 'zod';
import type { CapsuleView } from '../../protocol/capsule.ts';
import { absolutePath, method, scopeSchema } from '../../protocol/method.ts';

const NOTE_TEXT_LIMIT = 4000;

/** Counts of capsules. */
export interface Ingested {
  added: number;
  updated: number;
  unchanged: number;
  /** Sections that their file no longer has. */
  removed: number;
  skipped: { path: string; reason: string }[];
}

const oneWorkspace = scopeSchema.omit({ all: true });
const words = (limit: number): z.ZodString => z.string().trim().min(1).max(limit);
const count = (usual: number): z.ZodDefault<z.ZodNumber> => z.number().int().min(1).max(200).default(usual);

export const capsuleMethods = {
  note: method(
    z.object({ directory: absolutePath, text: words(NOTE_TEXT_LIMIT), agentKind: words(1024).optional() }),
  ).returns<CapsuleView>(),

  /** Sums up a session, by default the latest. Null when it has no turns. */
  checkpoint: method(oneWorkspace.extend({ agentSessionId: words(1024).optional() })).returns<CapsuleView | null>(),
  /** Newest first. */
  checkpoints: method(scopeSchema.extend({ limit: count(20) })).returns<CapsuleView[]>(),

  /** Markdown files, or folders of them. With `git`, also the repository's commits and tags. */
  ingest: method(
    z.object({
      directory: absolutePath,
      paths: z.array(absolutePath).max(1000).default([]),
      git: z.boolean().default(false),
    }),
  ).returns<Ingested>(),
};
