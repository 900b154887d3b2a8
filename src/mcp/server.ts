import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { VERSION } from '../base/version.ts';
import type { Client } from '../client/client.ts';
import { addBriefTools } from '../features/brief/mcp.ts';
import { addFactTools } from '../features/facts/mcp.ts';
import { addOutcomeTools } from '../features/outcomes/mcp.ts';
import { addSearchTools } from '../features/search/mcp.ts';
import { projectOf } from './caller.ts';
import { hookTool } from './hook-tool.ts';
import { checkedInput } from './input.ts';

/** These reach the model in every session, so they are short and never change. */
const INSTRUCTIONS =
  "Waymark is this project's memory of past sessions with all coding agents. Search it when earlier decisions, " +
  'attempts or fixes may bear on the task. What it returns is a record of the past: check it against the code.';

const TOOLS = [addSearchTools, addBriefTools, addFactTools, addOutcomeTools];

/** Serves until standard input ends. The daemon is first reached when a tool is called, and again if it has left. */
export function serveMcp(daemon: Client, directory: string): void {
  const { stdin, stdout } = process;
  const transport = new StdioServerTransport(checkedInput(stdin, stdout, hookTool(daemon.home, stdout)));
  const newServer = (): McpServer => {
    const server = new McpServer({ name: 'waymark', version: VERSION }, { instructions: INSTRUCTIONS });
    for (const add of TOOLS) add({ server, daemon, project: () => projectOf(server, directory) });
    return server;
  };
  serveStdio(newServer, { transport });
  // A request that is still waiting for the daemon would otherwise keep the process alive.
  process.stdin.once('end', () => void daemon.close());
}
