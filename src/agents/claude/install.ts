import { join } from 'node:path';
import { isSetTo, settingsIn, switchedOffIn } from '../setup/client.ts';
import { HOOK_TIMEOUT_SECONDS, hookCommand, hooksBeforeTools, invocation, viaServer } from '../setup/commands.ts';
import type { Installer, Place } from '../setup/installer.ts';
import { allowList, hookGroups, mcpServer } from '../setup/patches.ts';

/** PostToolBatch is the one event that shows every call, failed edits included, and calls made together share it. */
const EVENTS = ['SessionStart', 'SubagentStart', 'UserPromptSubmit', 'PostToolBatch', 'Stop', 'SessionEnd'];

function mcpFile({ folder, isNamed, userHome, project }: Place): string {
  if (project) return join(project, '.mcp.json');
  return join(!isNamed && folder === join(userHome, '.claude') ? userHome : folder, '.claude.json');
}

/** The commands name this machine's paths, so in a project they go in the settings that are not committed. */
const settingsFile = ({ folder, project }: Place): string =>
  project ? join(project, '.claude', 'settings.local.json') : join(folder, 'settings.json');

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

function switchedOff({ folder }: Place, project: string): string | undefined {
  const managed = join(MANAGED_FOLDERS[process.platform] ?? '/etc/claude-code', 'managed-settings.json');
  if (settingsIn(managed).allowManagedHooksOnly === true) return `allowManagedHooksOnly in ${managed}`;
  const own = ['settings.local.json', 'settings.json'].map((name) => join(project, '.claude', name));
  const path = switchedOffIn([managed, ...own, join(folder, 'settings.json')], ({ disableAllHooks }) =>
    isSetTo(disableAllHooks, true),
  );
  return path && `disableAllHooks in ${path}`;
}

export const claudeInstaller: Installer = {
  title: 'Claude Code',
  command: 'claude',
  versions: { oldest: '2.1.118', newestMajor: 2 },
  folder: (userHome, env) => env.CLAUDE_CONFIG_DIR || join(userHome, '.claude'),
  skillFolder: ({ folder, project }) => join(project ? join(project, '.claude') : folder, 'skills'),
  patches(setup) {
    const { runtime } = setup;
    return [
      hookGroups(
        settingsFile(setup),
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
  allow: (place, tools) =>
    allowList(
      settingsFile(place),
      ['permissions', 'allow'],
      tools.map((tool) => `mcp__waymark__${tool}`),
    ),
  switchedOff,
};
