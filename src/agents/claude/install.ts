import { join } from 'node:path';
import { HOOK_TIMEOUT_SECONDS, hookCommand, hooksBeforeTools, invocation, viaServer } from '../setup/commands.ts';
import type { Installer, Place } from '../setup/installer.ts';
import { hookGroups, mcpServer } from '../setup/patches.ts';

/** PostToolBatch is the one event that shows every call, failed edits included, and calls made together share it. */
const EVENTS = ['SessionStart', 'SubagentStart', 'UserPromptSubmit', 'PostToolBatch', 'Stop', 'SessionEnd'];

function mcpFile({ folder, userHome, project }: Place): string {
  if (project) return join(project, '.mcp.json');
  return join(folder === join(userHome, '.claude') ? userHome : folder, '.claude.json');
}

export const claudeInstaller: Installer = {
  title: 'Claude Code',
  command: 'claude',
  folder: (userHome, env) => env.CLAUDE_CONFIG_DIR || join(userHome, '.claude'),
  skillFolder: ({ folder, project }) => join(project ? join(project, '.claude') : folder, 'skills'),
  patches(setup) {
    const { folder, project, runtime } = setup;
    // The commands name this machine's paths, so in a project they go in the settings that are not committed.
    const settings = project ? join(project, '.claude', 'settings.local.json') : join(folder, 'settings.json');
    return [
      hookGroups(
        settings,
        hooksBeforeTools(setup, setup.viaMcp) ? [...EVENTS, 'PreToolUse'] : EVENTS,
        (event) =>
          viaServer(setup, 'claude', event) ?? {
            type: 'command',
            command: hookCommand(runtime, 'claude', event),
            ...(runtime.platform === 'win32' && { shell: 'powershell' }),
            timeout: HOOK_TIMEOUT_SECONDS,
          },
      ),
      mcpServer(mcpFile(setup), 'mcpServers', { type: 'stdio', ...invocation(runtime, 'mcp') }),
    ];
  },
};
