import { existsSync, realpathSync } from 'node:fs';
import { isOnPath } from '../../agents/setup/install.ts';
import { INSTALLERS } from '../../agents/setup/installers.ts';
import { approximate } from '../../base/amounts.ts';
import { readText, replaceFile } from '../../base/files.ts';
import { oneLine } from '../../base/text.ts';
import { daemon } from '../../cli/action.ts';
import { confirm } from '../../cli/confirm.ts';
import type { AgentName } from '../../protocol/hooks.ts';
import { readSettings } from '../../protocol/read-settings.ts';
import type { Settings } from '../../protocol/settings.ts';
import { withValue } from '../config/edit.ts';

/** Those that add the least of their own to a request come first. */
const PREFERRED = ['claude', 'codex', 'gemini', 'opencode', 'copilot'] as const;
/** For someone with no history to go by. */
const SESSIONS_A_DAY = 5;

const say = (text: string): unknown => process.stdout.write(`${text}\n`);

/** The LLM that is configured or else one of the user's agents, with the settings that choose it. */
function chooseLlm(
  { provider, agent, model }: Settings['llm'],
  installed: AgentName[],
): { name: string; values: Record<string, string> } | undefined {
  if (provider && provider !== 'agent') return model ? { name: oneLine(model), values: {} } : undefined;
  // A model that was named for another provider would be passed to the client.
  if (!provider && model) return undefined;
  const chosen = agent ?? PREFERRED.find((name) => installed.includes(name) && isOnPath(name));
  return (
    chosen && {
      name: `${INSTALLERS[chosen].title}, on your plan,`,
      values: { 'llm.provider': 'agent', 'llm.agent': chosen },
    }
  );
}

function save(path: string, values: Record<string, unknown>): void {
  const exists = existsSync(path);
  const text = Object.entries(values).reduce(
    (text, [key, value]) => withValue(text, key.split('.'), value),
    exists ? readText(path) : '',
  );
  // The file may be a link into the user's dotfiles, which must stay one.
  replaceFile(exists ? realpathSync(path) : path, text);
}

/** Asks at a terminal whether sessions may be distilled, unless that was answered before. */
export async function offerDistilling(installed: AgentName[]): Promise<void> {
  const { config } = daemon.home;
  const { llm, distill } = readSettings(config);
  if (!process.stdin.isTTY || !process.stdout.isTTY || distill.enabled !== undefined) return;
  const chosen = chooseLlm(llm, installed);
  const forecast = chosen && (await daemon.request('distillForecast', {}).catch(() => undefined));
  if (!chosen || !forecast) return;
  const { tokensPerDay, tokensPerSession } = forecast;
  const basis = tokensPerDay ? 'going by your recent sessions' : `for ${SESSIONS_A_DAY} sessions`;
  say(`
Recommended: let ${chosen.name} turn each finished session into facts. It finds far more than the local models do.
  It is sent a short, redacted digest of the session, and gets no tools. It also names the workflows that Waymark finds.
  That takes about ${approximate(tokensPerDay ?? SESSIONS_A_DAY * tokensPerSession)} tokens a day, ${basis}, and stops at ${approximate(llm.dailyTokens)}. \`waymark cost\` shows what was spent.`);
  // Ctrl-D is no answer, so the question comes again.
  const agrees = await confirm('Turn that on?').catch(() => undefined);
  if (agrees === undefined) return;
  save(config, { ...(agrees && chosen.values), 'distill.enabled': agrees });
  say(
    agrees
      ? 'New sessions will be distilled. `waymark distill` shows what your earlier ones would cost.'
      : 'Nothing will be sent. `waymark config unset distill.enabled` makes `waymark install` ask again.',
  );
}
