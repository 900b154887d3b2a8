import type { Command } from 'commander';
import { type ScopeOptions, scopeOf, wholeNumber, withScope } from '../../cli/action.ts';
import type { Scope } from '../../protocol/method.ts';

export interface SessionOptions extends ScopeOptions {
  session?: string;
  agent?: string;
  days?: number;
}

const DAY_MS = 86_400_000;

export function withSession(target: Command, meaning: string): Command {
  return withScope(target)
    .option('--session <id>', `${meaning}; the start of its id is enough`)
    .option('--agent <kind>', 'only sessions of this agent, such as claude');
}

export function withDays(target: Command): Command {
  return target.option('--days <n>', 'only sessions active in the last n days', wholeNumber);
}

export function sessionsOf(
  options: SessionOptions,
): Scope & { agentSessionId?: string; agentKind?: string; sinceTsMs?: number } {
  return {
    ...scopeOf(options),
    agentSessionId: options.session,
    agentKind: options.agent,
    sinceTsMs: options.days === undefined ? undefined : Date.now() - options.days * DAY_MS,
  };
}
