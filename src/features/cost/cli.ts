import type { Command } from 'commander';
import { command, daemon, wholeNumber } from '../../cli/action.ts';
import { print } from '../../cli/output.ts';
import { type SessionOptions, sessionsOf, withDays, withSession } from '../history/options.ts';
import { shortId } from '../history/words.ts';
import { renderCost } from './present.ts';

export function addCostCommands(program: Command): void {
  const cost = command(
    program,
    'cost',
    'show tokens, money, waste and delegation',
    'cost --all --days 7',
    'cost --session 3f2a',
  );
  withDays(withSession(cost, 'only this session'))
    .option('--limit <n>', 'how many of the costliest sessions to show', wholeNumber, 10)
    .action(async (options: SessionOptions & { limit: number }) => {
      print(options, await daemon.request('cost', { ...sessionsOf(options), limit: options.limit }), renderCost);
    });

  const reset = command(
    cost,
    'reset',
    "reset a session's circuit breaker, so that it may explore directly again",
    'cost reset',
  );
  withSession(reset, 'this session instead of the latest').action(async () => {
    const options = reset.optsWithGlobals<SessionOptions>();
    print(options, await daemon.request('resetBreaker', sessionsOf(options)), ({ agentSessionId, wasTripped }) =>
      wasTripped
        ? `Reset the breaker of session ${shortId(agentSessionId)}.`
        : `The breaker of session ${shortId(agentSessionId)} had not tripped. Its count starts again.`,
    );
  });
}
