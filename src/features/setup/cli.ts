import type { Command } from 'commander';
import { command, type OutputOptions } from '../../cli/action.ts';
import type { InstallOptions, UninstallOptions } from './install.ts';

export function addSetupCommands(program: Command): void {
  const runImport = (): Promise<unknown> => program.parseAsync(['import'], { from: 'user' });

  command(
    program,
    'install [agents...]',
    'connect Waymark to claude, copilot, opencode, codex, gemini or cursor; by default to each that is present',
    'install',
    'install claude opencode --project',
  )
    .option('--project', 'for this project only, instead of for the user')
    .option('--allow-tools', 'let Claude Code search and read the memory without asking')
    .option('--no-models', 'leave fetching the models until they are first needed')
    .action(async (agents: string[], options: InstallOptions) => {
      const { installCommand } = await import('./install.ts');
      await installCommand(agents, options, runImport);
    });

  command(
    program,
    'uninstall [agents...]',
    "take Waymark out of the agents' settings, keeping its memory",
    'uninstall',
    'uninstall codex --project',
  )
    .option('--project', 'from this project only, instead of from everywhere')
    .action(async (agents: string[], options: UninstallOptions) => {
      const { uninstallCommand } = await import('./install.ts');
      await uninstallCommand(agents, options);
    });

  command(
    program,
    'doctor',
    'check that everything works, and say how to mend what does not',
    'doctor',
    'doctor --live',
  )
    .option('--live', 'also send a test event through each installed hook')
    .action(async (options: OutputOptions & { live?: boolean }) => {
      const { doctorCommand } = await import('./doctor.ts');
      await doctorCommand(options);
    });
}
