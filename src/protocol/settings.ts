import { z } from 'zod';
import { expandHome } from '../base/paths.ts';
import { absolutePath } from './method.ts';
import { causeSchema } from './verdict.ts';

/** A group of settings that may be left out whole. */
const section = <Shape extends z.ZodRawShape>(shape: Shape) => {
  const schema = z.strictObject(shape);
  return schema.prefault({} as z.input<typeof schema>);
};
const dollarsPerMillion = z.number().nonnegative();

export const settingsSchema = z.strictObject({
  exclude: z
    .array(z.string().transform(expandHome).pipe(absolutePath))
    .default([])
    .describe('Folders in which nothing is recorded or said'),
  notes: section({
    enabled: z.boolean().default(true).describe('When false, Waymark records and stays silent'),
    off: z.array(causeSchema).default([]).describe('Causes that never give a note'),
  }),
  daemon: section({
    idleMinutes: z.number().positive().max(10_080).default(30).describe('How long the daemon stays with nothing to do'),
  }),
  hooks: section({
    viaMcp: z.boolean().default(true).describe('Whether Claude Code and Codex report tool calls to the MCP server'),
  }),
  models: section({
    encoder: z.string().min(1).default('Xenova/all-MiniLM-L6-v2').describe('A huggingface.co name, or a folder'),
    download: z.boolean().default(true).describe('Whether missing models are fetched'),
  }),
  search: section({
    rerank: z.boolean().default(true).describe('Whether explicit queries are reranked by a cross-encoder'),
    allWorkspaces: z.boolean().default(false).describe('Whether rediscovery and known_fix draw on every workspace'),
  }),
  extraction: section({
    mode: z.enum(['none', 'hybrid', 'full']).default('none').describe('Which turns are sent to the LLM'),
  }),
  llm: section({
    provider: z
      .enum(['agent', 'anthropic', 'openai-compatible'])
      .optional()
      .describe('Your own coding agent, or a kind of endpoint'),
    agent: z
      .enum(['claude', 'codex', 'opencode', 'copilot', 'gemini'])
      .optional()
      .describe('The client that the provider `agent` runs'),
    model: z
      .string()
      .min(1)
      .optional()
      .describe("The model's name at that endpoint; an agent uses a small one by default"),
    baseUrl: z.url().optional().describe("The endpoint; Anthropic's own by default"),
    apiKeyEnv: z.string().min(1).optional().describe('The environment variable that holds the key'),
    dailyTokens: z.number().int().nonnegative().default(200_000).describe('No call is made past this many a day'),
    timeoutSeconds: z.number().positive().max(86_400).default(120).describe('The limit for one call'),
  }),
  distill: section({
    enabled: z.boolean().optional().describe('Whether the LLM turns each finished session into facts'),
    quietMinutes: z
      .number()
      .positive()
      .max(10_080)
      .default(20)
      .describe('The silence after which a session is finished'),
  }),
  rules: section({
    policy: z.enum(['advise', 'strict']).default('advise').describe('strict denies calls against confirmed rules'),
  }),
  delegation: section({
    policy: z.enum(['report', 'advise', 'strict']).default('report').describe('What heavy direct work leads to'),
  }),
  prices: z
    .record(
      z.string(),
      z.strictObject({
        input: dollarsPerMillion,
        output: dollarsPerMillion,
        cacheRead: dollarsPerMillion.optional(),
        cacheWrite: dollarsPerMillion.optional(),
      }),
    )
    .default({})
    .describe('Dollars per million tokens, by model'),
  workflows: section({
    minSessions: z.number().int().min(2).default(3).describe('Sessions in which a procedure must have ended well'),
  }),
  sync: section({
    intervalSeconds: z.number().positive().default(300).describe('How often the daemon syncs a shared workspace'),
  }),
});
export type Settings = z.infer<typeof settingsSchema>;
