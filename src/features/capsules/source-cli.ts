import { resolve } from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../../base/errors.ts';
import { oneLine, plural } from '../../base/text.ts';
import {
  command,
  daemon,
  type OutputOptions,
  type ScopeOptions,
  scopeOf,
  wholeNumber,
  withScope,
} from '../../cli/action.ts';
import { print, warn } from '../../cli/output.ts';
import type { Ingested } from './api.ts';
import { presentCheckpoints } from './present.ts';

interface CheckpointOptions extends ScopeOptions {
  list?: boolean;
  session?: string;
  limit?: number;
}

async function checkpoint(action: string | undefined, options: CheckpointOptions): Promise<void> {
  if (action !== undefined && action !== 'list')
    throw new UsageError(`Expected \`list\` or nothing, got ${oneLine(action, 40)}.`);
  if (action === 'list' || options.list) {
    const checkpoints = await daemon.request('checkpoints', { ...scopeOf(options), limit: options.limit });
    return print(options, checkpoints, () =>
      checkpoints.length > 0 ? presentCheckpoints(checkpoints) : 'There are no checkpoints yet.',
    );
  }
  const made = await daemon.request('checkpoint', { ...scopeOf(options), agentSessionId: options.session });
  print(options, made, () => (made ? presentCheckpoints([made]) : 'There is no such session with turns to sum up.'));
}

function renderIngested({ added, updated, unchanged, removed }: Ingested): string {
  return `${plural(added, 'capsule')} added, ${updated} updated, ${removed} removed, ${unchanged} unchanged.`;
}

async function ingest(paths: string[], options: OutputOptions & { git?: boolean }): Promise<void> {
  const params = {
    directory: process.cwd(),
    paths: paths.map((path) => resolve(path)),
    git: options.git || paths.length === 0,
  };
  const ingested = await daemon.request('ingest', params);
  const { skipped, ...counts } = ingested;
  for (const { path, reason } of skipped) warn(`Skipped ${path}: ${reason}.`);
  print(options, ingested, renderIngested);
  if (Object.values(counts).some((count) => count > 0)) return;
  if (skipped.length === 0 && paths.length > 0) warn('No Markdown files were found there.');
  if (skipped.length > 0 || paths.length > 0) process.exitCode = 1;
}

/** The commands that make capsules from outside a session. */
export function addSourceCommands(program: Command): void {
  command(program, 'note <text...>', 'remember a line', 'note "Staging is reset every night at 02:00"').action(
    async (words: string[], options: OutputOptions) => {
      const note = await daemon.request('note', { directory: process.cwd(), text: words.join(' ') });
      print(options, note, ({ id }) => `Noted as ${id}.`);
    },
  );

  withScope(
    command(
      program,
      'checkpoint [list]',
      'sum up the latest session, or list the summaries',
      'checkpoint',
      'checkpoint list',
    ),
  )
    .option('--list', 'the same as `checkpoint list`')
    .option('--session <id>', 'sum up this session')
    .option('--limit <n>', 'how many to list (default: 20)', wholeNumber)
    .action(checkpoint);

  command(
    program,
    'ingest [paths...]',
    'remember Markdown files, or with no path the git history',
    'ingest docs/adr CHANGELOG.md',
    'ingest',
  )
    .option('--git', 'read commits and tags as well as the paths')
    .action(ingest);
}
