import type { Command } from 'commander';
import { day, oneLine } from '../../base/text.ts';
import { command, daemon, type ScopeOptions, scopeOf, withScope } from '../../cli/action.ts';
import { print, style, table } from '../../cli/output.ts';
import type { EnactedRule, Rule, RuleView } from '../capsules/api.ts';

/** Enough of an id to name a rule by. */
const SHORT_ID = 8;

function standingOf({ retiredTsMs, origin, source, confirmed }: RuleView): string {
  const from = origin && `from ${oneLine(origin.author, 30)}`;
  if (retiredTsMs !== undefined) return [`retired ${day(retiredTsMs)}`, from].filter(Boolean).join(', ');
  if (from) return from;
  if (source === 'added') return 'added';
  return confirmed ? 'confirmed' : 'picked up';
}

function renderRules(rules: RuleView[]): string {
  if (rules.length === 0) return 'There are no rules yet. Add one with `waymark rules add "never commit to main"`.';
  const rows = rules.map((rule) => [
    style.yellow(oneLine(rule.id.slice(0, SHORT_ID))),
    day(rule.tsMs),
    standingOf(rule),
    rule.checkable ? 'yes' : 'no',
    oneLine(rule.text),
  ]);
  return table(rows, { header: ['id', 'since', 'standing', 'checked', 'rule'] });
}

function worded({ text, origin }: Rule): string {
  return oneLine(origin ? `${text} (from ${origin.author})` : text);
}

function renderReplaced(replaced: Rule[]): string {
  return replaced.map((rule) => `\nIt replaces rule ${oneLine(rule.id.slice(0, SHORT_ID))}: ${worded(rule)}`).join('');
}

function renderAdded({ id, checkable, replaced }: EnactedRule): string {
  const effect = checkable
    ? 'Agents are told it at session start, and tool calls are checked against it'
    : 'Agents are told it at session start. Tool calls cannot be checked against it';
  return `Added rule ${id.slice(0, SHORT_ID)}. ${effect}.${renderReplaced(replaced)}`;
}

export function addRuleCommands(program: Command): void {
  const rules = command(
    program,
    'rules',
    'list and manage standing rules',
    'rules',
    'rules add "never commit to main"',
  );
  for (const list of [rules, command(rules, 'list', 'list the rules', 'rules list --retired')]) {
    withScope(list)
      .option('--retired', 'also list those that were removed or replaced')
      .action(async (options: ScopeOptions & { retired?: boolean }) => {
        print(options, await daemon.request('rules', { ...scopeOf(options), retired: options.retired }), renderRules);
      });
  }

  const add = command(rules, 'add <text...>', 'add a rule', 'rules add "we use pnpm here"');
  withScope(add, { all: false }).action(async (words: string[], options: ScopeOptions) => {
    print(options, await daemon.request('addRule', { ...scopeOf(options), text: words.join(' ') }), renderAdded);
  });

  const changes = [
    ['confirm', 'confirmRule', 'Confirmed', 'let the strict policy enforce a rule that was picked up'],
    ['remove', 'removeRule', 'Removed', 'stop applying a rule'],
  ] as const;
  for (const [name, method, done, description] of changes) {
    const change = command(rules, `${name} <id>`, description, `rules ${name} 3f2a9c1e`);
    withScope(change, { all: false }).action(async (id: string, options: ScopeOptions) => {
      const rule: RuleView & Partial<EnactedRule> = await daemon.request(method, { ...scopeOf(options), id });
      print(options, rule, () => `${done}: ${worded(rule)}${renderReplaced(rule.replaced ?? [])}`);
    });
  }
}
