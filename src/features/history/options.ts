import type { Command } from 'commander';
import { DAY_MS } from '../../base/amounts.ts';
import { type ScopeOptions, scopeOf, wholeNumber, withScope } from '../../cli/action.ts';
import type { Selection } from './selection.ts';

export interface SessionOptions extends ScopeOptions {
  session?: string;
  agent?: string;
  days?: number;
}

/** `meaning` adds `--session`, and says what it does. */
export function withSessions(target: Command, meaning?: string): Command {
  if (meaning) target.option('--session <id>', `${meaning}; the start of its id is enough`);
  return withScope(target).option('--agent <kind>', 'only sessions of this agent, such as claude');
}

export const withDays = (target: Command): Command => target.option('--days <n>', 'only the last n days', wholeNumber);

export function sessionsOf(options: SessionOptions): Selection {
  const sinceTsMs = options.days === undefined ? undefined : Date.now() - options.days * DAY_MS;
  return { ...scopeOf(options), agentSessionId: options.session, agentKind: options.agent, sinceTsMs };
}

/** What an empty report says. Under a filter it cannot know that there is no history. */
export function nothingIn({ days, agent }: SessionOptions): string {
  if (days !== undefined) return 'No session was active in that period. Leave out --days to see all.';
  if (agent !== undefined) return 'That agent has no session here. Leave out --agent to see all.';
  return 'No sessions are recorded here. `waymark import` reads your history, and --all spans every project.';
}
