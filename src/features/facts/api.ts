import { z } from 'zod';
import { absolutePath, method, scopeSchema } from '../../protocol/method.ts';

/** A rule is quoted whole in notes, so it has to be short. */
export const RULE_LIMIT = 300;
/** Likewise a fact, with its reason. */
export const FACT_LIMIT = 600;

export const factKindSchema = z.enum(['decision', 'rule', 'trap', 'howto']);
export type FactKind = z.infer<typeof factKindSchema>;
export const factStatusSchema = z.enum(['suggested', 'standing', 'confirmed', 'retired']);

export interface FactSource {
  quote: string;
  tsMs: number;
  /** `user`, `agent`, `commit`, `document`, or a teammate's name. */
  by: string;
  capsuleId?: string;
}

/** What holds in a project now. */
export interface Fact {
  id: string;
  kind: FactKind;
  text: string;
  reason?: string;
  /** A `suggested` fact waits for the user, and is never told to an agent as settled. */
  status: z.infer<typeof factStatusSchema>;
  pinned?: boolean;
  replacedBy?: string;
  retiredBecause?: 'retracted' | 'replaced' | 'gone';
  paths: string[];
  commands: string[];
  /** Oldest first. */
  sources: FactSource[];
  /** When the words in `text` were said, and by whom. */
  tsMs: number;
  by: string;
  /** Set when it came from a shared store. */
  origin?: { author: string; member: string };
}

export interface FactView extends Fact {
  workspaceId: string;
  /** How many notes have told it to an agent. */
  timesTold: number;
}

/** A line of `rules.jsonl`: a fact that someone entered, stated as a rule, ruled on or shared. */
export interface StoredFact {
  id: string;
  text: string;
  tsMs: number;
  /** A rule, if absent. */
  kind?: FactKind;
  reason?: string;
  paths?: string[];
  /** `added` by the user, picked up from a `prompt`, entered by an `agent`, or `learned` and then ruled on. */
  source: 'added' | 'prompt' | 'agent' | 'learned';
  /** Added or confirmed by the user. Only such a rule can deny a call. */
  confirmed: boolean;
  pinned?: boolean;
  /** The ids of the other wordings that it stands for, so that a verdict on it outlasts a new import. */
  covers?: string[];
  agentKind?: string;
  agentSessionId?: string;
  /** The turn in which it was said. */
  capsuleId?: string;
  /** When it stopped applying: it was retracted, taken back or contradicted. */
  retiredTsMs?: number;
  /** The id of the fact that took its place. */
  replacedBy?: string;
  /** Set when it came from a shared store. Such a rule is advice, and never denies. */
  origin?: { author: string; member: string };
}

export interface RuleView extends StoredFact {
  workspaceId: string;
  /** Whether tool calls can be checked against it. Other rules only appear in the brief. */
  checkable: boolean;
}

export interface EnactedRule extends RuleView {
  /** The rules that it retired, because they contradict it. */
  replaced: StoredFact[];
}

export interface FactExport {
  path: string;
  before: string;
  after: string;
  facts: number;
}

const oneWorkspace = scopeSchema.omit({ all: true });
const words = (limit: number): z.ZodString => z.string().trim().min(1).max(limit);
/** A unique prefix of the id is enough. */
const oneFact = oneWorkspace.extend({ id: words(64) });
/** An agent's change is marked as its own, and cannot touch a confirmed fact. */
const actor = { by: z.enum(['user', 'agent']).default('user') };

export const factMethods = {
  /** Pinned and confirmed ones first, then by the strength of their evidence. Retired ones only when asked for. */
  facts: method(scopeSchema.extend({ status: factStatusSchema.optional(), kind: factKindSchema.optional() })).returns<
    FactView[]
  >(),
  addFact: method(
    oneWorkspace.extend({
      text: words(FACT_LIMIT),
      kind: factKindSchema.optional(),
      reason: words(FACT_LIMIT).optional(),
      paths: z.array(words(1024)).max(20).optional(),
      ...actor,
    }),
  ).returns<FactView>(),
  confirmFact: method(oneFact).returns<FactView>(),
  /** Pinning confirms. */
  pinFact: method(oneFact.extend({ pinned: z.boolean().default(true) })).returns<FactView>(),
  retractFact: method(oneFact.extend(actor)).returns<FactView>(),
  /** Returns the new fact, which replaces the old. */
  correctFact: method(oneFact.extend({ text: words(FACT_LIMIT), ...actor })).returns<FactView>(),
  /** Takes back the last change to a fact, while the daemon that made it runs. Null if that removes the fact. */
  undoFact: method(oneFact).returns<FactView | null>(),
  /** The checkout's `AGENTS.md` with the confirmed facts in its marked block. It is changed only with `write`. */
  exportFacts: method(z.object({ directory: absolutePath, write: z.boolean().default(false) })).returns<FactExport>(),

  /** Oldest first. */
  rules: method(scopeSchema.extend({ retired: z.boolean().default(false) })).returns<RuleView[]>(),
  addRule: method(oneWorkspace.extend({ text: words(RULE_LIMIT) })).returns<EnactedRule>(),
  confirmRule: method(oneFact).returns<EnactedRule>(),
  removeRule: method(oneFact).returns<RuleView>(),
};
