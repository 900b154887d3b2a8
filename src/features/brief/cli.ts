import type { Command } from 'commander';
import { printable } from '../../base/text.ts';
import { command, daemon, type ScopeOptions, scopeOf, wholeNumber, withScope } from '../../cli/action.ts';
import { print } from '../../cli/output.ts';
import { presentBrief, presentTrace } from './present.ts';

export function addBriefCommands(program: Command): void {
  const brief = command(
    program,
    'brief [path]',
    'show where the project, or a part of it, stands',
    'brief',
    'brief src/billing',
  );
  withScope(brief, { all: false }).action(async (path: string | undefined, options: ScopeOptions) => {
    print(options, await daemon.request('brief', { ...scopeOf(options), path }), presentBrief);
  });

  const trace = command(
    program,
    'trace <target...>',
    'list the decisions on a file or topic in time order',
    'trace src/cart.ts',
    'trace session storage',
  );
  withScope(trace)
    .option('--limit <n>', 'how many to show (default: 20)', wholeNumber)
    .action(async (words: string[], options: ScopeOptions & { limit?: number }) => {
      const params = { ...scopeOf(options), target: words.join(' '), limit: options.limit };
      print(options, await daemon.request('trace', params), presentTrace);
    });

  const handoff = command(
    program,
    'handoff',
    'print what another agent needs to carry on',
    'handoff',
    'handoff --session 7b1e04c2',
  );
  withScope(handoff, { all: false })
    .option('--session <id>', 'of this session (default: the latest with work in it)')
    .action(async (options: ScopeOptions & { session?: string }) => {
      const found = await daemon.request('handoff', { ...scopeOf(options), agentSessionId: options.session });
      print(options, found, () => printable(found?.text ?? 'There is no session to carry on from.'));
    });
}
