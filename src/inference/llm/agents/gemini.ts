import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { type Headless, lend, modelFlag, put, rowsOf, textIfAny } from './headless.ts';

const SIGN_IN_FILES = ['oauth_creds.json', 'google_accounts.json', 'gemini-credentials.json', '.env'];

const messageSchema = z.object({ role: z.literal('assistant'), content: z.string() });
const resultSchema = z.object({
  type: z.literal('result'),
  error: z.object({ message: z.string() }).optional(),
  stats: z.object({ total_tokens: z.number() }).optional(),
});

/** Gemini always saves its session, so it gets a scratch home, which also has none of the user's hooks or servers. */
export const gemini: Headless = async ({ instructions, prompt, model, small, scratch, run }) => {
  const [user, home] = [join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini'), join(scratch, 'home')];
  for (const name of SIGN_IN_FILES) lend(join(user, name), join(home, '.gemini', name));
  const own = parse(textIfAny(join(user, 'settings.json')));
  put(join(home, '.gemini', 'settings.json'), {
    security: { auth: own?.security?.auth },
    privacy: own?.privacy,
    model: { name: own?.model?.name },
    tools: { core: [], useRipgrep: false },
    hooksConfig: { enabled: false },
    skills: { enabled: false },
    context: { includeDirectoryTree: false },
    general: { maxAttempts: 2, enableAutoUpdate: false },
  });
  const args = [
    // An empty list would allow every server, so this names one that does not exist.
    ...['--skip-trust', '--extensions=none', '--allowed-mcp-server-names=none', '--output-format=stream-json'],
    ...modelFlag(model ?? (small && 'flash-lite')),
  ];
  const env = {
    GEMINI_CLI_HOME: home,
    GEMINI_SYSTEM_MD: put(join(scratch, 'instructions.md'), instructions),
    GEMINI_CLI_NO_RELAUNCH: 'true',
    NO_BROWSER: 'true',
  };
  const output = await run(args, { env, input: prompt });
  const result = rowsOf(output.stdout, resultSchema).at(-1);
  const tokens = result?.stats?.total_tokens;
  if (!result || result.error) return { output, tokens, error: result?.error?.message };
  const pieces = rowsOf(output.stdout, messageSchema).map(({ content }) => content);
  return { output, tokens, text: pieces.join('') };
};
