import { join } from 'node:path';
import { HOOK_TIMEOUT_SECONDS, hookCommand, hooksBeforeTools, invocation, viaServer } from '../setup/commands.ts';
import type { Installer } from '../setup/installer.ts';
import { hookGroups } from '../setup/patches.ts';
import { mcpTable } from './mcp-table.ts';

const EVENTS = ['SessionStart', 'SubagentStart', 'UserPromptSubmit', 'PostToolUse', 'Stop', 'SessionEnd'];
/** Codex warns about a longer limit for the end of a session. */
const END_TIMEOUT_SECONDS = 3;

export const codexInstaller: Installer = {
  title: 'Codex CLI',
  command: 'codex',
  folder: (userHome, env) => env.CODEX_HOME || join(userHome, '.codex'),
  skillFolder: ({ folder, project }) => join(project ? join(project, '.agents') : folder, 'skills'),
  patches(setup) {
    const { folder, project, runtime } = setup;
    const base = project ? join(project, '.codex') : folder;
    return [
      hookGroups(
        join(base, 'hooks.json'),
        hooksBeforeTools(setup, setup.viaMcp) ? [...EVENTS, 'PreToolUse'] : EVENTS,
        (event) =>
          viaServer(setup, 'codex', event) ?? {
            type: 'command',
            command: hookCommand(runtime, 'codex', event),
            timeout: event === 'SessionEnd' ? END_TIMEOUT_SECONDS : HOOK_TIMEOUT_SECONDS,
          },
      ),
      mcpTable(join(base, 'config.toml'), invocation(runtime, 'mcp')),
    ];
  },
  caveat: ({ project }) =>
    `Codex skips new or changed hooks until you trust them${project ? ' and the folder' : ''}: start it and run /hooks.`,
};
