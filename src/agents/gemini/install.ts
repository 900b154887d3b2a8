import { join } from 'node:path';
import { HOOK_TIMEOUT_SECONDS, hookCommand, invocation } from '../setup/commands.ts';
import type { Installer, Place } from '../setup/installer.ts';
import { hookGroups, mcpServer } from '../setup/patches.ts';

const EVENTS = ['SessionStart', 'BeforeAgent', 'AfterTool', 'AfterAgent', 'SessionEnd'];

const base = ({ folder, project }: Place): string => (project ? join(project, '.gemini') : folder);

export const geminiInstaller: Installer = {
  title: 'Gemini CLI',
  command: 'gemini',
  folder: (userHome, env) => join(env.GEMINI_CLI_HOME || userHome, '.gemini'),
  skillFolder: (place) => join(base(place), 'skills'),
  patches(setup) {
    const settings = join(base(setup), 'settings.json');
    return [
      hookGroups(settings, setup.strict ? [...EVENTS, 'BeforeTool'] : EVENTS, (event) => ({
        type: 'command',
        name: 'waymark',
        command: hookCommand(setup.runtime, 'gemini', event),
        timeout: HOOK_TIMEOUT_SECONDS * 1000,
      })),
      mcpServer(settings, 'mcpServers', invocation(setup.runtime, 'mcp')),
    ];
  },
  caveat: ({ project }) => project && "Gemini runs a project's hooks only once you trust the folder.",
};
