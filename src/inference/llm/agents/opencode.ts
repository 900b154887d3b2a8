import { sumBy, toMerged } from 'es-toolkit';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { type Headless, modelFlag, printed, RATE_LIMITED, rowsOf } from './headless.ts';

const AGENT = 'waymark-llm';
/** OpenCode waits out a rate limit for as long as it lasts, and says so only in its log, as it does of any retry. */
const LOGGED_ERROR = /"stream error".* error\.error=(.*)\n/g;
const MAX_TRIES = 3;
const errorsIn = (log: string): string[] => [...log.matchAll(LOGGED_ERROR)].map(([, message = '']) => message);
const isWaiting = (log: string): boolean =>
  errorsIn(log).some((message, at) => at + 1 >= MAX_TRIES || RATE_LIMITED.test(message));

const configSchema = z.object({
  // Given an agent that it does not know, OpenCode would run its default one, with every tool.
  agent: z.object({ [AGENT]: z.object({}) }),
  mcp: z.record(z.string(), z.unknown()).default({}),
  small_model: z.string().optional(),
});
const textSchema = z.object({ type: z.literal('text'), part: z.object({ text: z.string() }) });
const stepSchema = z.object({ part: z.object({ tokens: z.object({ total: z.number() }) }) });
const errorSchema = z.object({
  error: z.object({ name: z.string(), data: z.object({ message: z.string(), statusCode: z.number() }).partial() }),
});

export const opencode: Headless = async ({ instructions, prompt, model, small, run }) => {
  // Version 2 has no switch that keeps plugins out.
  const version = printed(await run(['--version'])).trim();
  if (!version.startsWith('1.')) throw new Error(`only OpenCode 1 can be run without plugins, and this is ${version}`);

  const base = toMerged(parse(process.env.OPENCODE_CONFIG_CONTENT ?? '') ?? {}, {
    share: 'disabled',
    snapshot: false,
    agent: { [AGENT]: { mode: 'primary', prompt: 'Do as the message says.', permission: { '*': 'deny' } } },
  });
  const envWith = (config: object): NodeJS.ProcessEnv => ({
    OPENCODE_CONFIG_CONTENT: JSON.stringify(toMerged(base, config)),
    OPENCODE_DB: ':memory:',
    OPENCODE_DISABLE_PROJECT_CONFIG: '1',
    OPENCODE_DISABLE_CLAUDE_CODE: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
  });
  const config = configSchema.parse(parse(printed(await run(['debug', 'config', '--pure'], { env: envWith({}) }))));
  const mcp = Object.fromEntries(Object.keys(config.mcp).map((name) => [name, { enabled: false }]));
  const args = [
    // With a title it makes no second request, for one.
    ...['run', '--pure', `--agent=${AGENT}`, `--title=${AGENT}`, '--format=json', '--print-logs', '--log-level=ERROR'],
    ...modelFlag(model ?? (small && config.small_model)),
  ];
  // The instructions stay out of the settings, where {file:…} and {env:…} would be expanded.
  const output = await run(args, { env: envWith({ mcp }), input: `${instructions}\n\n${prompt}`, stopIf: isWaiting });
  const tokens = sumBy(rowsOf(output.stdout, stepSchema), ({ part }) => part.tokens.total);
  const failed = rowsOf(output.stdout, errorSchema).at(-1)?.error;
  if (failed) return { output, tokens, error: [failed.data.statusCode, failed.data.message ?? failed.name].join(' ') };
  const text = rowsOf(output.stdout, textSchema).at(-1)?.part.text;
  return { output, tokens, text, error: errorsIn(output.stderr).at(-1) };
};
