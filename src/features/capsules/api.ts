import { z } from 'zod';
import type { CapsuleView } from '../../protocol/capsule.ts';
import { absolutePath, method, scopeSchema } from '../../protocol/method.ts';

/** A rule is quoted whole in notes, so it has to be short. */
export const RULE_LIMIT = 300;
const NOTE_TEXT_LIMIT = 4000;

/** A standing instruction for a workspace, as `rules.jsonl` keeps it. */
export interface Rule {
  id: string;
  /** The user's words. */
  text: string;
  tsMs: number;
  /** Added by the user, or picked up from a prompt. */
  source: 'added' | 'prompt';
  /** Added or confirmed by the user. Only such a rule can deny a call. */
  confirmed: boolean;
  agentKind?: string;
  agentSessionId?: string;
  /** The turn in which it was said. */
  capsuleId?: string;
  /** When it stopped applying: the user removed it, took it back or stated a rule against it. */
  retiredTsMs?: number;
  /** The id of the rule that took its place. */
  replacedBy?: string;
  /** Set when it came from a shared store. Such a rule is advice, and never denies. */
  origin?: { author: string; member: string };
}

export interface RuleView extends Rule {
  workspaceId: string;
  /** Whether tool calls can be checked against it. Other rules only appear in the brief. */
  checkable: boolean;
}

export interface EnactedRule extends RuleView {
  /** The rules that it retired, because they contradict it. */
  replaced: Rule[];
}

/** One line of a brief. `id` is that of its capsule or rule. */
export interface BriefItem {
  id: string;
  tsMs: number;
  text: string;
  /** The teammate whose record it is. */
  author?: string;
}

export interface Brief {
  /** What an agent is given at session start, without the note's mark. Null when there is nothing to say. */
  text: string | null;
  rules: BriefItem[];
  lastSession: BriefItem[];
  failingChecks: BriefItem[];
  nextSteps: BriefItem[];
  decisions: BriefItem[];
  traps: BriefItem[];
}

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
/** A unique prefix of the id is enough. */
const oneRule = oneWorkspace.extend({ id: words(64) });

export const memoryMethods = {
  note: method(
    z.object({ directory: absolutePath, text: words(NOTE_TEXT_LIMIT), agentKind: words(1024).optional() }),
  ).returns<CapsuleView>(),
  /** `path`, a file or folder, narrows it to the work there. */
  brief: method(oneWorkspace.extend({ path: words(4096).optional() })).returns<Brief>(),
  /** The latest `limit` decisions on a file, folder or topic, oldest first. */
  trace: method(scopeSchema.extend({ target: words(4096), limit: count(20) })).returns<CapsuleView[]>(),

  /** Oldest first. */
  rules: method(scopeSchema.extend({ retired: z.boolean().default(false) })).returns<RuleView[]>(),
  addRule: method(oneWorkspace.extend({ text: words(RULE_LIMIT) })).returns<EnactedRule>(),
  confirmRule: method(oneRule).returns<EnactedRule>(),
  removeRule: method(oneRule).returns<RuleView>(),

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
