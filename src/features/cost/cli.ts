import type { Command } from 'commander';
import { command, daemon, wholeNumber } from '../../cli/action.ts';
import { print } from '../../cli/output.ts';
import { nothingIn, type SessionOptions, sessionsOf, withDays, withSessions } from '../history/options.ts';
import { presentCost, presentReset } from './present.ts';

export function addCostCommands(program: Command): void {
  const examples = ['cost --all --days 7', 'cost --session 3f2a'];
  const cost = command(program, 'cost', 'show tokens, money, waste and delegation', ...examples);
  withDays(withSessions(cost, 'only this session'))
    .option('--limit <n>', 'how many of the costliest sessions to show', wholeNumber, 10)
    .action(async (options: SessionOptions & { limit: number }) => {
      const report = await daemon.request('cost', { ...sessionsOf(options), limit: options.limit });
      print(
        options,
        report,
        report.sessions + report.tokens.total > 0 || report.own?.calls ? presentCost : () => nothingIn(options),
      );
    });

  const reset = command(cost, 'reset', "reset a session's circuit breaker, so that it may explore again", 'cost reset');
  withSessions(reset, 'this session instead of the latest').action(async () => {
    const options = reset.optsWithGlobals<SessionOptions>();
    print(options, await daemon.request('resetBreaker', sessionsOf(options)), presentReset);
  });
}
