import { homedir } from 'node:os';
import { join } from 'node:path';
import { sumBy } from 'es-toolkit';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { type Headless, lend, modelFlag, put, textIfAny } from './headless.ts';

const usageSchema = z.object({
  modelMetrics: z.record(
    z.string(),
    z.object({ usage: z.object({ inputTokens: z.number(), outputTokens: z.number() }) }),
  ),
});

/** Copilot always saves its session, so it gets a scratch home, which also has none of the user's hooks or servers. */
export const copilot: Headless = async ({ instructions, prompt, model, small, scratch, run }) => {
  const [home, usageFile] = [join(scratch, 'home'), join(scratch, 'usage.json')];
  put(join(home, 'settings.json'), { disableAllHooks: true, memory: false, ide: { autoConnect: false } });
  lend(join(process.env.COPILOT_HOME || join(homedir(), '.copilot'), 'config.json'), join(home, 'config.json'));
  const args = [
    // An empty list would mean every tool, so this names one that does not exist.
    ...['--available-tools=none', '--disable-builtin-mcps', '--no-custom-instructions', '--no-ask-user'],
    ...['--no-auto-update', '--no-remote-export', '--silent', `--usage-output-file=${usageFile}`],
    // Another provider need not have GitHub's models.
    ...modelFlag(model ?? (small && !process.env.COPILOT_PROVIDER_BASE_URL && 'gpt-5-mini')),
  ];
  // The lent file also lists the user's plugins.
  const env = { COPILOT_HOME: home, COPILOT_PLUGIN_DIR_ONLY: 'true', COPILOT_ALLOW_ALL: 'false' };
  const output = await run(args, { env, input: `${instructions}\n\n${prompt}` });
  const metrics = Object.values(usageSchema.safeParse(parse(textIfAny(usageFile))).data?.modelMetrics ?? {});
  const tokens = sumBy(metrics, ({ usage }) => usage.inputTokens + usage.outputTokens);
  return { output, tokens, text: output.ok ? output.stdout : undefined };
};
