import type { Command } from 'commander';
import { UsageError } from '../../base/errors.ts';
import { oneLine, plural } from '../../base/text.ts';
import { command, daemon, type ScopeOptions, scopeOf, withScope } from '../../cli/action.ts';
import { confirm } from '../../cli/confirm.ts';
import { print } from '../../cli/output.ts';
import { shortId } from '../../protocol/journal.ts';
import type { Forgotten } from './api.ts';

interface ForgetOptions extends ScopeOptions {
  session?: string;
  agent?: string;
  workspace?: boolean;
  yes?: boolean;
  dryRun?: boolean;
}

function renderAffected({ affected }: Forgotten): string {
  const groups = affected.map(({ kind, fate, count, items }) => {
    const lines = items
      .filter(({ text }) => text)
      .map(({ id, text }) => `  ${kind === 'session' ? shortId(id) : id.slice(0, 8)}  ${text}`);
    const more = lines.length > 0 && count > lines.length ? [`  and ${count - lines.length} more`] : [];
    const verb = fate === 'erased' ? 'To erase' : 'To keep, without what came from the erased text';
    return [`${verb}: ${kind} (${count})`, ...lines, ...more].join('\n');
  });
  return groups.join('\n');
}

function renderResult({ matched, sessions, rules, longerSessionId }: Forgotten): string {
  const hint = longerSessionId
    ? ` --session takes an id as it is listed or whole, such as ${oneLine(longerSessionId)}.`
    : '';
  if (matched + sessions + rules === 0) return `0 capsules matched, so nothing was erased.${hint}`;
  const others = [sessions > 0 && plural(sessions, 'session'), rules > 0 && plural(rules, 'rule')];
  return `Erased ${[plural(matched, 'capsule'), ...others].filter(Boolean).join(' and ')}.`;
}

async function forget(ids: string[], options: ForgetOptions): Promise<void> {
  const { session, agent, workspace, yes, dryRun, json } = options;
  if (ids.length === 0 && !session && !workspace)
    throw new UsageError('Name what to forget: ids, --session ID or --workspace.');
  const request = { ...scopeOf(options), ids, agentSessionId: session, agentKind: agent, wholeWorkspace: workspace };
  const asks = !yes && process.stdin.isTTY;
  if (dryRun || asks || !json) {
    const preview = await daemon.request('forget', { ...request, dryRun: true });
    if (preview.affected.length === 0) return print(options, preview, renderResult);
    if (dryRun) return print(options, preview, renderAffected);
    (json ? process.stderr : process.stdout).write(`${renderAffected(preview)}\n`);
    if (asks && !(await confirm('Erase these for good?'))) return;
  }
  print(options, await daemon.request('forget', request), renderResult);
}

export function addForgetCommand(program: Command): void {
  withScope(
    command(
      program,
      'forget [ids...]',
      'erase capsules, rules, a session or a workspace for good',
      'forget 3f2a9c1e',
      'forget --session 5b8e6740-7268-4c1e-9a55-0d3f6b2e81c7',
      'forget --workspace --dry-run',
    ),
    { all: false },
  )
    .option('--session <id>', 'erase a whole session')
    .option('--agent <name>', "the session's agent, where two have the same id")
    .option('--workspace', 'erase the whole workspace')
    .option('--dry-run', 'only name what would go')
    .option('--yes', 'do not ask first')
    .action(forget);
}
