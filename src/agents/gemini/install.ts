import { join } from 'node:path';
import { isSetTo, settingsIn, switchedOffIn } from '../setup/client.ts';
import { HOOK_TIMEOUT_SECONDS, hookCommand, invocation } from '../setup/commands.ts';
import type { Installer, Place } from '../setup/installer.ts';
import { hookGroups, mcpServer } from '../setup/patches.ts';
import { fields, strings } from '../transcripts/fields.ts';

const EVENTS = ['SessionStart', 'BeforeAgent', 'AfterTool', 'AfterAgent', 'SessionEnd'];

const base = ({ folder, project }: Place): string => (project ? join(project, '.gemini') : folder);

export const geminiInstaller: Installer = {
  title: 'Gemini CLI',
  command: 'gemini',
  versions: { oldest: '0.26.0', newestMajor: 0 },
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
  switchedOff({ folder }, project) {
    const paths = [join(project, '.gemini'), folder].map((one) => join(one, 'settings.json'));
    const listing = paths.find((path) => strings(fields(settingsIn(path).hooksConfig).disabled).includes('waymark'));
    const path = listing ?? switchedOffIn(paths, ({ hooksConfig }) => isSetTo(fields(hooksConfig).enabled, false));
    return path && `hooksConfig in ${path}`;
  },
  caveat: ({ project }) => project && "Gemini runs a project's hooks only once you trust the folder.",
};
