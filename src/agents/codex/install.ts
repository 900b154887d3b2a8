import { join } from 'node:path';
import { snakeCase } from 'es-toolkit';
import { parse } from 'smol-toml';
import { isSetTo, settingsIn, switchedOffIn } from '../setup/client.ts';
import { HOOK_TIMEOUT_SECONDS, hookCommand, hooksBeforeTools, invocation, viaServer } from '../setup/commands.ts';
import type { Installer, Place } from '../setup/installer.ts';
import { handlerPaths, hookGroups } from '../setup/patches.ts';
import { type Fields, fields } from '../transcripts/fields.ts';
import { mcpTable } from './mcp-table.ts';

const EVENTS = ['SessionStart', 'SubagentStart', 'UserPromptSubmit', 'PostToolUse', 'Stop', 'SessionEnd'];
/** Codex warns about a longer limit for the end of a session. */
const END_TIMEOUT_SECONDS = 3;

/** What the user has said in /hooks about each of Waymark's commands. Codex files that under `PATH:event:group:index`. */
function hookStates({ folder, project }: Place): Fields[] {
  const path = join(project ? join(project, '.codex') : folder, 'hooks.json');
  const states = fields(fields(settingsIn(join(folder, 'config.toml'), parse).hooks).state);
  return handlerPaths(path).map(([, event, group, , index]) =>
    fields(states[`${path}:${snakeCase(`${event}`)}:${group}:${index}`]),
  );
}

export const codexInstaller: Installer = {
  title: 'Codex CLI',
  command: 'codex',
  versions: { oldest: '0.124.0', newestMajor: 0 },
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
  switchedOff(place, project) {
    if (hookStates(place).some(({ enabled }) => enabled === false))
      return `[hooks.state] in ${join(place.folder, 'config.toml')}`;
    const paths = [join(project, '.codex'), place.folder].map((folder) => join(folder, 'config.toml'));
    const path = switchedOffIn(
      paths,
      ({ features }) => isSetTo(fields(features).hooks ?? fields(features).codex_hooks, false),
      parse,
    );
    return path && `[features] hooks in ${path}`;
  },
  isTrusted: (place) => hookStates(place).some((state) => 'trusted_hash' in state),
  caveat: ({ project }) =>
    `Codex skips new or changed hooks until you trust them${project ? ' and the folder' : ''}: start it and run /hooks.`,
};
