import type { Command } from 'commander';
import {
  command,
  daemon,
  type OutputOptions,
  type ScopeOptions,
  scopeOf,
  wholeNumber,
  withScope,
} from '../../cli/action.ts';
import { print } from '../../cli/output.ts';
import type { Cause } from '../../protocol/verdict.ts';
import type { BacktestOptions } from '../backtest/run.ts';
import { presentKnownErrors, presentNotes, presentThumbsDown } from './present.ts';

interface ListOptions extends ScopeOptions {
  limit: number;
}

const DEFAULT_LIMIT = 20;

function addNotes(program: Command): void {
  const notes = withScope(
    command(
      program,
      'notes',
      'list the notes given, with what happened next',
      'notes',
      'notes --cause loop',
      'notes down 3fa9c2e1',
    ),
  )
    .option('--session <id>', 'only those of this session')
    .option('--cause <cause>', 'only those with this cause, such as retry_spiral')
    .option('--limit <n>', 'at most this many', wholeNumber, DEFAULT_LIMIT)
    .action(async (options: ListOptions & { session?: string; cause?: Cause }) => {
      const { session: agentSessionId, cause, limit } = options;
      const found = await daemon.request('notes', { ...scopeOf(options), agentSessionId, cause, limit });
      print(options, found, () => presentNotes(found, options));
    });

  command(notes, 'down <id>', 'give a note a thumbs down, so that it is not given again', 'notes down 3fa9c2e1')
    .option('--undo', 'take the thumbs down back')
    .action(async (id: string, _: unknown, self: Command) => {
      const options = self.optsWithGlobals<OutputOptions & { undo?: boolean }>();
      print(options, await daemon.request('thumbsDown', { id, down: !options.undo }), presentThumbsDown);
    });
}

export function addGuardCommands(program: Command): void {
  addNotes(program);

  withScope(
    command(program, 'fixes', 'list the errors seen, with what fixed them and what did not', 'fixes', 'fixes --all'),
  )
    .option('--limit <n>', 'at most this many', wholeNumber, DEFAULT_LIMIT)
    .action(async (options: ListOptions) => {
      const errors = await daemon.request('knownErrors', { ...scopeOf(options), limit: options.limit });
      print(options, errors, () => presentKnownErrors(errors, options.limit));
    });

  command(
    program,
    'backtest <paths...>',
    'show what Waymark would have said in past sessions; keeps nothing',
    'backtest ~/.claude/projects',
  )
    .option('--workspace <dir>', 'file every session under the project in this folder')
    .option('--no-models', 'load no model: quick, but no fact is learned, and claims, pushback and limits go unnoticed')
    .action(async (paths: string[], options: BacktestOptions) =>
      (await import('../backtest/run.ts')).runBacktest(paths, options),
    );
}
