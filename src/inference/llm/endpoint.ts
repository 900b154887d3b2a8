import { UserError } from '../../base/errors.ts';
import type { Settings } from '../../protocol/settings.ts';

const ANTHROPIC = { baseUrl: 'https://api.anthropic.com', apiKeyEnv: 'ANTHROPIC_API_KEY' };

export interface Endpoint {
  provider: Exclude<Settings['llm']['provider'], 'agent' | undefined>;
  model: string;
  baseUrl: string;
  /** Local servers need none. */
  apiKey: string | undefined;
}

/** Where the settings say to send a request. Throws a UserError that names what is missing. */
export function endpointOf(llm: Settings['llm']): Endpoint {
  const { provider, model } = llm;
  if (!provider || provider === 'agent' || !model)
    throw new UserError('No LLM is configured. Set llm.provider and llm.model.');
  const defaults = provider === 'anthropic' ? ANTHROPIC : undefined;
  const address = llm.baseUrl ?? defaults?.baseUrl;
  if (!address) throw new UserError('Set llm.baseUrl to the endpoint, such as http://localhost:11434/v1 for Ollama.');
  const variable = llm.apiKeyEnv ?? defaults?.apiKeyEnv;
  const apiKey = variable && process.env[variable]?.trim();
  if (variable && !apiKey) {
    // The setting is not echoed: people paste the key itself there.
    const name = llm.apiKeyEnv ? 'The variable named by llm.apiKeyEnv' : variable;
    throw new UserError(`${name} is not set in the daemon's environment. Set it, then run \`waymark daemon stop\`.`);
  }
  const url = new URL(address);
  if (url.pathname === '/') url.pathname = '/v1';
  return { provider, model, baseUrl: url.href, apiKey };
}
