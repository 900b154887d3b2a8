import { join } from 'node:path';
import { usualWaitMs } from '../../base/hook-wait.ts';
import type { AgentName } from '../../protocol/hooks.ts';
import { mcpHandler } from '../hooks/mcp-route.ts';
import type { Runtime, Setup } from './installer.ts';

/** In every hook command, which is how Waymark tells its own from the user's. */
export const HOME_FLAG = '--waymark-home';

/** Ends a hook whose Node hangs. The shim's own deadlines are far shorter. */
export const HOOK_TIMEOUT_SECONDS = 10;

const PLAIN_WORD = /^[\w@%+=:,./-]+$/;
const posixWord = (word: string): string => (PLAIN_WORD.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);
const powershellWord = (word: string): string => `'${word.replace(/['‘’]/g, '$&$&')}'`;

function hookArguments({ dist, home, models }: Runtime, agent: AgentName, event: string): string[] {
  return [join(dist, 'hook.cjs'), agent, event, HOME_FLAG, home, ...(models ? ['--models', models] : [])];
}

/**
 * Prefers the Node that installed it and falls back on any other, and succeeds even with no Node or no package:
 * Copilot denies a tool call when its hook fails.
 */
export function posixHook(runtime: Runtime, agent: AgentName, event: string): string {
  const relay = runtime.perl ? [runtime.perl, join(runtime.dist, 'relay.pl'), `${usualWaitMs(event)}`] : [];
  const words = [...relay, 'node', ...hookArguments(runtime, agent, event)].map(posixWord).join(' ');
  return `PATH=${posixWord(join(runtime.node, '..'))}:"$PATH" ${words} 2>/dev/null || true`;
}

export function powershellHook(runtime: Runtime, agent: AgentName, event: string): string {
  const words = hookArguments(runtime, agent, event).map(powershellWord).join(' ');
  const folder = powershellWord(`${join(runtime.node, '..')};`);
  return `$env:PATH = ${folder} + $env:PATH; try { node ${words} 2>$null } catch {}; exit 0`;
}

/** For the shell that clients use on the platform. */
export function hookCommand(runtime: Runtime, agent: AgentName, event: string): string {
  return (runtime.platform === 'win32' ? powershellHook : posixHook)(runtime, agent, event);
}

/** Whether to have a hook before each tool: a policy needs one, or it starts no Node. */
export const hooksBeforeTools = ({ strict, runtime }: Setup, hasMcp = false): boolean =>
  strict || hasMcp || Boolean(runtime.perl);

/** The handler that calls the MCP server, if the event is to go that way. A denial must not depend on the server. */
export function viaServer({ viaMcp, strict }: Setup, agent: AgentName, event: string): object | undefined {
  return viaMcp && !(strict && event === 'PreToolUse') ? mcpHandler(agent, event) : undefined;
}

export interface Invocation {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** How a client starts `waymark` with these arguments. */
export function invocation({ node, dist, home, models }: Runtime, ...args: string[]): Invocation {
  return {
    command: node,
    args: [join(dist, 'cli.js'), ...args],
    env: { WAYMARK_HOME: home, ...(models && { WAYMARK_MODELS: models }) },
  };
}

/** Whether a client's entry for an MCP server was made from an `invocation`. */
export function isOurServer(entry: unknown): boolean {
  const text = JSON.stringify(entry) ?? '';
  return text.includes('cli.js"') && text.includes('"WAYMARK_HOME"');
}
