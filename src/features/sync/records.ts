/** The fields that are shared. Parsing drops every other, on the way out as on the way in. */
import { z } from 'zod';
import { RULE_LIMIT } from '../facts/api.ts';
import { TEXT_LIMIT } from './format.ts';

export const LIST_LIMIT = 100;

const text = z.string().max(TEXT_LIMIT);
const name = z.string().max(1024);
const list = z.array(text).max(LIST_LIMIT);
const tsMs = z.number().nonnegative();
const attempt = z.object({ print: name, summary: text, files: list });

export const capsuleSchema = z.object({
  tsMs,
  source: z.enum(['turn', 'note', 'checkpoint']),
  category: name,
  decision: text,
  decidedBy: z.enum(['user', 'agent']).optional(),
  rationale: text,
  rejected: list,
  nextSteps: list,
  symbols: list,
  touchedPaths: list,
  /** A note's or a checkpoint's own words. */
  text,
  agentKind: name.optional(),
  branch: name.optional(),
});

export const ruleSchema = z.object({
  tsMs,
  // Redaction can lengthen a rule.
  text: z
    .string()
    .min(1)
    .max(2 * RULE_LIMIT),
  source: z.enum(['added', 'prompt']),
  capsuleId: name.optional(),
});

export const fixSchema = z.object({
  tsMs,
  sinceTsMs: tsMs,
  agentKind: name,
  agentSessionId: name,
  command: text,
  error: z.object({ signature: name, type: text, message: text }),
  fix: attempt,
  isMisuse: z.boolean().optional(),
  failed: z.array(attempt).max(LIST_LIMIT),
});

export type SharedCapsule = z.infer<typeof capsuleSchema>;
