import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { HOOK_TOOL } from '../../src/agents/hooks/mcp-route.ts';
import { packagePath } from '../../src/base/package-path.ts';
import type { Material } from './material.ts';
import { megabytesOf, nodeStart, type Row, race } from './measure.ts';
import type { Stage } from './stage.ts';

const ROUNDS = 100;
const PROMPTS_PER_SESSION = 10;

/** The prompts in order, ten to a session. */
export function promptAt({ prompts }: Material, name: string, round: number): { session: string; text: string } {
  return { session: `${name}-${Math.floor(round / PROMPTS_PER_SESSION)}`, text: prompts[round % prompts.length] ?? '' };
}

interface McpServer {
  pid: number;
  call(name: string, input: object): Promise<void>;
  close(): void;
}

/** `waymark mcp` in the stage's project, as an agent runs it. */
export async function startMcp(stage: Stage): Promise<McpServer> {
  const child = spawn(process.execPath, [packagePath('dist', 'cli.js'), 'mcp'], {
    cwd: stage.directory,
    env: { PATH: process.env.PATH, ...stage.env },
  });
  const lines = createInterface({ input: child.stdout });
  const send = (message: object): void => void child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let id = 0;
  async function ask(method: string, params: object): Promise<void> {
    send({ id: ++id, method, params });
    const [line] = await once(lines, 'line');
    const { result } = JSON.parse(line);
    if (!result || result.isError) throw new Error(line);
  }
  const clientInfo = { name: 'bench', version: '1' };
  await ask('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
  send({ method: 'notifications/initialized' });
  return {
    pid: child.pid ?? 0,
    call: (name, input) => ask('tools/call', { name, arguments: input }),
    close: () => child.stdin.end(),
  };
}

export async function* hooks(stage: Stage, material: Material): AsyncGenerator<Row> {
  const mcp = await startMcp(stage);
  const toolResult = (session_id: string, round: number): object => {
    const call = {
      tool_name: 'Bash',
      tool_input: { command: `npm test -- case${round}` },
      tool_use_id: `${round}`,
      tool_response: `${promptAt(material, '', round).text}\nTests: 3 passed`,
    };
    return { cwd: stage.directory, session_id, tool_calls: [call] };
  };
  try {
    const { baseline, ...times } = await race(ROUNDS, {
      baseline: nodeStart,
      'Tool hook through the MCP server': (round) =>
        mcp.call(HOOK_TOOL, { agent: 'claude', event: 'PostToolBatch', payload: toolResult('served', round) }),
      'Tool hook as a command': (round) => stage.hook('PostToolBatch', toolResult('relayed', round)),
      'Session-start hook': (round) => stage.hook('SessionStart', { session_id: `start-${round}`, source: 'startup' }),
      'Prompt hook': (round) => {
        const { session, text } = promptAt(material, 'prompts', round);
        return stage.hook('UserPromptSubmit', { session_id: session, prompt_id: `${round}`, prompt: text });
      },
    });
    for (const [what, ours] of Object.entries(times)) yield { what, ours, baseline, unit: 'ms' };
    yield { what: 'Memory of one MCP server', ours: megabytesOf([mcp.pid]), unit: 'MB' };
  } finally {
    mcp.close();
  }
}
