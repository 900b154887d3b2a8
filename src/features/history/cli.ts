import type { Command } from 'commander';
import { plural } from '../../base/amounts.ts';
import { blocks, dim } from '../../base/present.ts';
import { command, daemon, wholeNumber } from '../../cli/action.ts';
import { print } from '../../cli/output.ts';
import { nothingIn, type SessionOptions, sessionsOf, withDays, withSessions } from './options.ts';
import { sessionTable } from './present.ts';

export function addHistoryCommands(program: Command): void {
  const examples = ['sessions --all --limit 50', 'sessions rounding --agent codex --days 7'];
  withDays(withSessions(command(program, 'sessions [words...]', 'list sessions, latest first', ...examples)))
    .option('--limit <n>', 'how many to show', wholeNumber, 20)
    .action(async (words: string[], options: SessionOptions & { limit: number }) => {
      const found = await daemon.request('sessions', {
        ...sessionsOf(options),
        text: words.join(' '),
        limit: options.limit,
      });
      print(options, found, ({ total, sessions, agents }) => {
        if (total === 0) return agents.length > 0 ? 'No session matches.' : nothingIn({});
        const shown = `${sessions.length} of ${plural(total, 'session')}. \`waymark insights --session ID\` tells one's story.`;
        return blocks(sessionTable(sessions, options.all), dim(shown));
      });
    });
}
