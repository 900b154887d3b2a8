import { Command, CommanderError } from 'commander';
import { ErrorCodes } from 'vscode-jsonrpc/node';
import { codeOf, messageOf, UsageError } from '../base/errors.ts';
import { printable } from '../base/text.ts';
import { VERSION } from '../base/version.ts';
import { addDashboardCommands } from '../dashboard/cli.ts';
import { addBriefCommands } from '../features/brief/cli.ts';
import { addDataCommands } from '../features/capsules/cli.ts';
import { addConfigCommands } from '../features/config/cli.ts';
import { addCostCommands } from '../features/cost/cli.ts';
import { addDistillCommand } from '../features/distill/cli.ts';
import { addFactCommands } from '../features/facts/cli.ts';
import { addGuardCommands } from '../features/guard/cli.ts';
import { addHistoryCommands } from '../features/history/cli.ts';
import { addImportCommands } from '../features/import/cli.ts';
import { addOutcomeCommands } from '../features/outcomes/cli.ts';
import { addPauseCommands } from '../features/pause/cli.ts';
import { addSearchCommands } from '../features/search/cli.ts';
import { addSetupCommands } from '../features/setup/cli.ts';
import { addSyncCommands } from '../features/sync/cli.ts';
import { addWorkflowCommands } from '../features/workflows/cli.ts';
import { addMcpCommands } from '../mcp/cli.ts';
import { addDaemonCommands } from './daemon.ts';

const GROUPS = {
  'Set-up:': [addSetupCommands, addImportCommands, addConfigCommands, addPauseCommands],
  'Memory:': [
    addSearchCommands,
    addFactCommands,
    addDistillCommand,
    addBriefCommands,
    addDataCommands,
    addSyncCommands,
  ],
  'Looking back:': [
    addDashboardCommands,
    addGuardCommands,
    addHistoryCommands,
    addOutcomeCommands,
    addCostCommands,
    addWorkflowCommands,
  ],
  'For programs:': [addDaemonCommands, addMcpCommands],
};

const program = new Command('waymark')
  .description('One local memory for your coding agents, and a guard that speaks up before they waste your time.')
  .version(VERSION)
  .enablePositionalOptions()
  .configureHelp({ subcommandTerm: (command) => command.name() })
  .addHelpText('after', '\nEach command has its own --help, with an example.')
  .showHelpAfterError('Add --help for the usage and an example.')
  .exitOverride();
for (const [heading, adders] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const add of adders) add(program);
}
program.commandsGroup('Help:').helpCommand('help [command]', 'show the usage of a command');

// A reader such as `head` that has seen enough is no failure.
process.stdout.on('error', (error) => {
  if (codeOf(error) === 'EPIPE') process.exit(0);
  throw error;
});

async function run(): Promise<void> {
  if (process.argv.length > 2) await program.parseAsync();
  else process.stdout.write(`${await (await import('./overview.ts')).overview()}\n`);
}

run().catch((error) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    process.stderr.write(`waymark: ${printable(messageOf(error))}\n`);
    process.exitCode = error instanceof UsageError || codeOf(error) === ErrorCodes.InvalidParams ? 2 : 1;
  }
});
