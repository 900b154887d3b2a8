import type { Command } from 'commander';
import { command, daemon } from '../cli/action.ts';

export function addMcpCommands(program: Command): void {
  command(
    program,
    'mcp',
    "serve the current folder's memory to an agent over MCP on stdio; `install` registers it",
    'mcp',
  ).action(async () => (await import('./server.ts')).serveMcp(daemon, process.cwd()));
}
