import { join } from 'node:path';
import { isSetTo, switchedOffIn } from '../setup/client.ts';
import { HOME_FLAG, HOOK_TIMEOUT_SECONDS, hookCommand, hooksBeforeTools, invocation } from '../setup/commands.ts';
import type { Installer, Place, Setup } from '../setup/installer.ts';
import { mcpServer, ownFile } from '../setup/patches.ts';

const EVENTS = [
  'sessionStart',
  'subagentStart',
  'userPromptSubmitted',
  'postToolUse',
  'postToolUseFailure',
  'preCompact',
  'agentStop',
  'sessionEnd',
];

const base = ({ folder, project }: Place): string => (project ? join(project, '.github') : folder);

function hooksFile(setup: Setup): string {
  const { runtime } = setup;
  const shell = runtime.platform === 'win32' ? 'powershell' : 'bash';
  const hooks = (hooksBeforeTools(setup) ? [...EVENTS, 'preToolUse'] : EVENTS).map((event) => [
    event,
    [{ type: 'command', [shell]: hookCommand(runtime, 'copilot', event), timeoutSec: HOOK_TIMEOUT_SECONDS }],
  ]);
  return `${JSON.stringify({ version: 1, hooks: Object.fromEntries(hooks) }, null, 2)}\n`;
}

export const copilotInstaller: Installer = {
  title: 'Copilot CLI',
  command: 'copilot',
  versions: { oldest: '1.0.65', newestMajor: 1 },
  folder: (userHome, env) => env.COPILOT_HOME || join(userHome, '.copilot'),
  skillFolder: (place) => join(base(place), 'skills'),
  patches: (setup) => [
    ownFile(join(base(setup), 'hooks', 'waymark.json'), 'hooks', hooksFile(setup), HOME_FLAG),
    mcpServer(join(base(setup), setup.project ? 'mcp.json' : 'mcp-config.json'), 'mcpServers', {
      type: 'local',
      ...invocation(setup.runtime, 'mcp'),
      tools: ['*'],
    }),
  ],
  switchedOff({ folder }, project) {
    const own = ['settings.local.json', 'settings.json'].map((name) => join(project, '.github', 'copilot', name));
    const users = ['settings.json', 'config.json'].map((name) => join(folder, name));
    const path = switchedOffIn([...own, ...users], ({ disableAllHooks }) => isSetTo(disableAllHooks, true));
    return path && `disableAllHooks in ${path}`;
  },
  caveat: ({ project }) => project && "Copilot runs a project's hooks only once you trust the folder.",
};
