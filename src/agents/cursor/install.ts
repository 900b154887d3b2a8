import { join } from 'node:path';
import { HOOK_TIMEOUT_SECONDS, hookCommand, invocation } from '../setup/commands.ts';
import type { Installer, Place } from '../setup/installer.ts';
import { hookLists, mcpServer } from '../setup/patches.ts';

const EVENTS = [
  'sessionStart',
  'beforeSubmitPrompt',
  'postToolUse',
  'postToolUseFailure',
  'preCompact',
  'afterAgentResponse',
  'stop',
  'sessionEnd',
];

const base = ({ folder, project }: Place): string => (project ? join(project, '.cursor') : folder);

export const cursorInstaller: Installer = {
  title: 'Cursor',
  command: 'cursor',
  versions: { oldest: '2.4.0', newestMajor: 3 },
  folder: (userHome) => join(userHome, '.cursor'),
  skillFolder: (place) => join(base(place), 'skills'),
  patches: (setup) => [
    hookLists(join(base(setup), 'hooks.json'), setup.strict ? [...EVENTS, 'preToolUse'] : EVENTS, (event) => ({
      command: hookCommand(setup.runtime, 'cursor', event),
      timeout: HOOK_TIMEOUT_SECONDS,
    })),
    mcpServer(join(base(setup), 'mcp.json'), 'mcpServers', { type: 'stdio', ...invocation(setup.runtime, 'mcp') }),
  ],
  caveat: ({ project }) => project && "Cursor runs a project's hooks only once you trust the folder.",
};
