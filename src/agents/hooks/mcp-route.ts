import type { AgentName } from '../../protocol/hooks.ts';
import { type Fields, fields, parseJson } from '../transcripts/fields.ts';

// Claude Code and Codex can run a hook as a tool of the MCP server, which starts no process. Only the hooks on tool
// calls go this way: the others must work without the server, since they make up for what it misses.

export const HOOK_TOOL = 'hook';
/** What a hung server costs each hook. It leaves Claude Code time to restart one that has died. */
export const TOOL_TIMEOUT_SECONDS = 2;

const SESSION = ['session_id', 'cwd', 'transcript_path'];
const CALL = ['tool_name', 'tool_use_id', 'tool_input'];

/** A client sends only the fields that are named, and Codex fails a hook that names one which it lacks. */
const FIELDS: Partial<Record<AgentName, Record<string, string[]>>> = {
  claude: { PreToolUse: [...SESSION, 'agent_id', ...CALL], PostToolBatch: [...SESSION, 'agent_id', 'tool_calls'] },
  codex: { PreToolUse: [...SESSION, ...CALL], PostToolUse: [...SESSION, ...CALL, 'tool_response'] },
};

export const hasMcpRoute = (agent: string): boolean => Object.hasOwn(FIELDS, agent);

/** The entry in a client's settings, for an event that can go this way. */
export function mcpHandler(agent: AgentName, event: string): object | undefined {
  const names = FIELDS[agent]?.[event];
  const payload = names && Object.fromEntries(names.map((name) => [name, `\${${name}}`]));
  const call = { type: 'mcp_tool', server: 'waymark', tool: HOOK_TOOL };
  return payload && { ...call, input: { agent, event, payload }, timeout: TOOL_TIMEOUT_SECONDS };
}

export function isMcpHandler(handler: unknown): boolean {
  const { server, tool } = fields(handler);
  return server === 'waymark' && tool === HOOK_TOOL;
}

/** Claude Code makes a string of every value, and an empty one of a value that it lacks. */
function fromClaude(payload: Fields): Fields {
  const given = Object.entries(payload).filter(([, value]) => value !== '');
  const isJson = (name: string, value: unknown): value is string =>
    typeof value === 'string' && (name === 'tool_input' || name === 'tool_calls');
  return Object.fromEntries(given.map(([name, value]) => [name, isJson(name, value) ? parseJson(value) : value]));
}

/** Codex names a sub-agent by its thread, which comes with every call. */
function fromCodex(payload: Fields, { threadId }: Fields): Fields {
  return threadId === payload.session_id ? payload : { ...payload, agent_id: threadId };
}

/** A call of the tool as a command hook would have got it. Undefined if no `mcpHandler` would make that call. */
export function hookIn(params: Fields): { agent: AgentName; event: string; payload: Fields } | undefined {
  const input = fields(params.arguments);
  const [agent, event] = [String(input.agent) as AgentName, String(input.event)];
  if (!hasMcpRoute(agent) || !Object.hasOwn(FIELDS[agent] ?? {}, event)) return undefined;
  const restore = agent === 'claude' ? fromClaude : fromCodex;
  return { agent, event, payload: restore(fields(input.payload), fields(params._meta)) };
}
