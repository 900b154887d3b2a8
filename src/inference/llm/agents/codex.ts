import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { type Headless, type Job, printed, put, rowsOf, textIfAny } from './headless.ts';

/** Features that are about reaching the model. Every other is turned off, since any may bring a tool. */
const KEPT_FEATURES = /proxy|keyring|auth_storage/;
const SMALL_MODEL = /-(?:luna|mini)$/;
const SETTINGS = [
  'web_search=disabled',
  'tools.experimental_request_user_input.enabled=false',
  'notify=[]',
  'approval_policy=never',
  'model_reasoning_effort=low',
  'history.persistence=none',
  'project_doc_max_bytes=0',
  'include_environment_context=false',
  'include_permissions_instructions=false',
  'skills.include_instructions=false',
];

const configSchema = z.object({ model: z.string().optional(), model_provider: z.string().default('openai') });
const catalogSchema = z.object({ models: z.array(z.object({ slug: z.string(), visibility: z.string() })) });
const serversSchema = z.array(z.object({ name: z.string() }));
const messageSchema = z.object({ item: z.object({ type: z.literal('agent_message'), text: z.string() }) });
const usageSchema = z.object({ usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }) });
const errorSchema = z.object({ type: z.literal('error'), message: z.string() });

async function chooseModel({ small, run }: Job): Promise<string | undefined> {
  const home = process.env.CODEX_HOME || join(homedir(), '.codex');
  const config = configSchema.parse(parse(textIfAny(join(home, 'config.toml'))));
  // Another provider need not have OpenAI's models.
  if (config.model && (!small || config.model_provider !== 'openai')) return config.model;
  const { models } = catalogSchema.parse(JSON.parse(printed(await run(['debug', 'models']))));
  const listed = models.flatMap(({ slug, visibility }) => (visibility === 'list' ? slug : []));
  return listed.find((slug) => small && SMALL_MODEL.test(slug)) ?? config.model ?? listed[0];
}

/** Some tools come with a model's entry in Codex's catalogue, and no setting removes them. This entry has none. */
const bareEntry = (slug: string | undefined, instructions: string): object => ({
  slug,
  display_name: slug,
  base_instructions: instructions,
  shell_type: 'disabled',
  experimental_supported_tools: [],
  supported_reasoning_levels: [],
  supported_in_api: true,
  support_verbosity: false,
  visibility: 'list',
  priority: 1,
  truncation_policy: { mode: 'tokens', limit: 10_000 },
});

/** Codex keeps its real home: it replaces its sign-in as it uses it. */
export const codex: Headless = async (job) => {
  const { instructions, prompt, scratch, run } = job;
  const model = job.model ?? (await chooseModel(job));
  const features = printed(await run(['features', 'list'])).matchAll(/^(\S+) +(?!removed)\S.* true\r?$/gm);
  const off = [...features].flatMap(([, name = '']) => (KEPT_FEATURES.test(name) ? [] : `--disable=${name}`));
  const servers = serversSchema.parse(JSON.parse(printed(await run(['mcp', 'list', '--json', ...off]))));
  const settings = [
    ...SETTINGS,
    ...servers.map(({ name }) => `mcp_servers.${name}.enabled=false`),
    `model_catalog_json=${put(join(scratch, 'models.json'), { models: [bareEntry(model, instructions)] })}`,
    `model_instructions_file=${put(join(scratch, 'instructions.md'), instructions)}`,
  ];
  const args = ['exec', '--json', '--ephemeral', '--skip-git-repo-check', '--sandbox=read-only', `--model=${model}`];
  const output = await run([...args, ...off, ...settings.flatMap((line) => ['-c', line]), '-'], { input: prompt });
  const usage = rowsOf(output.stdout, usageSchema).at(-1)?.usage;
  if (!usage) return { output, error: rowsOf(output.stdout, errorSchema).at(-1)?.message };
  const text = rowsOf(output.stdout, messageSchema).at(-1)?.item.text ?? '';
  return { output, text, tokens: usage.input_tokens + usage.output_tokens };
};
