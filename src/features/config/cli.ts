import type { Command } from 'commander';
import { command, type OutputOptions } from '../../cli/action.ts';

const actions = (): Promise<typeof import('./actions.ts')> => import('./actions.ts');
/** `--json` counts before the subcommand too. */
const optionsOf = (target: Command): OutputOptions => target.optsWithGlobals();

export function addConfigCommands(program: Command): void {
  const config = command(
    program,
    'config',
    'list the settings, or get, set or unset one',
    'config',
    'config set notes.enabled false',
    'config set exclude ~/clients ~/scratch',
  ).action(async (options: OutputOptions) => (await actions()).listSettings(options));

  const list = command(config, 'list', 'list every setting with its value and meaning', 'config list');
  list.action(async () => (await actions()).listSettings(optionsOf(list)));

  const get = command(config, 'get <key>', 'print the value of a setting', 'config get rules.policy');
  get.action(async (key: string) => (await actions()).getSetting(key, optionsOf(get)));

  const set = command(
    config,
    'set <key> <values...>',
    'change a setting; a list takes several values, and folders are added to `exclude`',
    'config set rules.policy strict',
    'config set notes.off drift cost',
    `config set prices.my-model '{"input": 3, "output": 15}'`,
  );
  set.action(async (key: string, values: string[]) => (await actions()).setSetting(key, values, optionsOf(set)));

  const unset = command(
    config,
    'unset <key> [folders...]',
    'return a setting to its default, or take folders out of `exclude`',
    'config unset notes.off',
    'config unset exclude ~/scratch',
  );
  unset.action(async (key: string, folders: string[]) =>
    (await actions()).unsetSetting(key, folders, optionsOf(unset)),
  );
}
