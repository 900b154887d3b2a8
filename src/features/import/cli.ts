import type { Command } from 'commander';
import { command } from '../../cli/action.ts';
import type { ImportOptions } from './run.ts';

export function addImportCommands(program: Command): void {
  command(
    program,
    'import [paths...]',
    "remember past sessions: transcripts or folders of them, or with no path every agent's own history",
    'import',
    'import ~/.claude/projects/-home-me-shop',
    'import session.json --workspace ~/shop',
  )
    .option('--workspace <dir>', 'file everything under the project in this folder')
    .action(async (paths: string[], options: ImportOptions) => (await import('./run.ts')).runImport(paths, options));
}
