import { createInterface } from 'node:readline/promises';
import { type Command, Option } from 'commander';
import { plural } from '../../base/amounts.ts';
import { UsageError } from '../../base/errors.ts';
import { blocks } from '../../base/present.ts';
import { command, daemon, type OutputOptions, type ScopeOptions, scopeOf, withScope } from '../../cli/action.ts';
import { confirm } from '../../cli/confirm.ts';
import { print } from '../../cli/output.ts';
import type { Fact, FactKind } from './api.ts';
import { presentChange, presentExport, presentFact, presentFacts, presentRules, shortId, worded } from './present.ts';

type FactOptions = ScopeOptions & { status?: Fact['status']; kind?: FactKind; reason?: string };

const kindOption = (meaning: string): Option =>
  new Option('--kind <kind>', meaning).choices(['decision', 'rule', 'trap', 'howto']);

/** Answers are read as lines, so that they can also be piped in. */
async function review(options: ScopeOptions): Promise<void> {
  const facts = await daemon.request('facts', { ...scopeOf(options), status: 'suggested' });
  if (options.json || facts.length === 0) return print(options, facts, () => 'No facts are waiting for review.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const lines = terminal[Symbol.asyncIterator]();
  const ask = async (question: string): Promise<string | undefined> => {
    terminal.setPrompt(question);
    terminal.prompt();
    return ((await lines.next()).value as string | undefined)?.trim();
  };
  try {
    for (const [at, fact] of facts.entries()) {
      const target = { id: fact.id, workspaceId: fact.workspaceId };
      print({}, fact, () => presentFact(fact, true));
      const answer = await ask(
        `${at + 1} of ${facts.length}: [c]onfirm, [e]dit, [r]etract, [p]in, [q]uit, or Enter to skip: `,
      );
      const key = answer === undefined ? 'q' : answer[0]?.toLowerCase();
      const text = key === 'e' && (await ask('It should say: '));
      if (key === 'q') return;
      if (key === 'c' || key === 'y') await daemon.request('confirmFact', target);
      if (key === 'r' || key === 'n') await daemon.request('retractFact', target);
      if (key === 'p') await daemon.request('pinFact', target);
      if (text) await daemon.request('correctFact', { ...target, text });
    }
  } finally {
    terminal.close();
  }
}

async function exportFacts(options: OutputOptions & { yes?: boolean; dryRun?: boolean }): Promise<void> {
  if (options.yes && options.dryRun) throw new UsageError('Give --yes or --dry-run, not both.');
  const request = { directory: process.cwd() };
  const plan = await daemon.request('exportFacts', request);
  const unchanged = plan.facts === 0 ? 'There are no confirmed facts to export.' : `${plan.path} is up to date.`;
  if (plan.before === plan.after) return print(options, plan, () => blocks(unchanged));
  if (!options.json) print(options, plan, presentExport);
  const isAgreed = !options.dryRun && (options.yes || !process.stdin.isTTY || (await confirm('Write this?', true)));
  const done = isAgreed ? await daemon.request('exportFacts', { ...request, write: true }) : plan;
  print(options, done, () =>
    blocks(isAgreed ? `Wrote ${plural(done.facts, 'fact')} to ${done.path}.` : 'Nothing was written.'),
  );
}

export function addFactCommands(program: Command): void {
  const facts = command(program, 'facts', 'list and manage what holds in this project', 'facts', 'facts review');
  for (const list of [facts, command(facts, 'list', 'list the facts', 'facts list --status suggested')]) {
    withScope(list)
      .addOption(
        new Option('--status <status>', 'only these').choices(['suggested', 'standing', 'confirmed', 'retired']),
      )
      .addOption(kindOption('only these'))
      .action(async ({ status, kind, ...options }: FactOptions) => {
        print(options, await daemon.request('facts', { ...scopeOf(options), status, kind }), presentFacts);
      });
  }
  const one = (usage: string, description: string, example: string): Command =>
    withScope(command(facts, usage, description, `facts ${example}`), { all: false });

  one('add <text...>', 'enter a fact', 'add "Staging is reset every night at 02:00"')
    .addOption(kindOption('by default, what it reads as'))
    .option('--reason <text>', 'why it is so')
    .action(async (words: string[], { kind, reason, ...options }: FactOptions) => {
      print(
        options,
        await daemon.request('addFact', { ...scopeOf(options), text: words.join(' '), kind, reason }),
        presentFact,
      );
    });
  const changes = [
    ['confirm', 'confirmFact', 'make a fact your own, so that only you can change it', {}],
    ['pin', 'pinFact', 'confirm a fact and put it first in every brief', {}],
    ['unpin', 'pinFact', 'take a fact off the top of the brief', { pinned: false }],
    ['retract', 'retractFact', 'stop telling a fact; its turn stays', {}],
  ] as const;
  for (const [name, method, description, params] of changes) {
    one(`${name} <id>`, description, `${name} 3f2a9c1e`).action(async (id: string, options: ScopeOptions) => {
      print(options, await daemon.request(method, { ...scopeOf(options), id, ...params }), presentFact);
    });
  }
  one(
    'correct <id> <text...>',
    'replace a fact with your own words',
    'correct 3f2a9c1e "Retry five times at most"',
  ).action(async (id: string, words: string[], options: ScopeOptions) => {
    print(
      options,
      await daemon.request('correctFact', { ...scopeOf(options), id, text: words.join(' ') }),
      presentFact,
    );
  });
  withScope(command(facts, 'review', 'go through the suggested facts', 'facts review')).action(review);
  command(facts, 'export', 'write the confirmed facts into AGENTS.md', 'facts export --dry-run')
    .option('--dry-run', 'only show the difference')
    .option('--yes', 'do not ask first')
    .action(exportFacts);
  addRuleCommands(program);
}

function addRuleCommands(program: Command): void {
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
        print(options, await daemon.request('rules', { ...scopeOf(options), retired: options.retired }), presentRules);
      });
  }

  const add = command(rules, 'add <text...>', 'add a rule', 'rules add "we use pnpm here"');
  withScope(add, { all: false }).action(async (words: string[], options: ScopeOptions) => {
    const rule = await daemon.request('addRule', { ...scopeOf(options), text: words.join(' ') });
    const checked = rule.checkable
      ? ', and tool calls are checked against it'
      : '. Tool calls cannot be checked against it';
    print(options, rule, () =>
      presentChange(`Added rule ${shortId(rule.id)}. Agents are told it at session start${checked}.`, rule),
    );
  });

  const changes = [
    ['confirm', 'confirmRule', 'Confirmed', 'let the strict policy enforce a rule that was picked up'],
    ['remove', 'removeRule', 'Removed', 'stop applying a rule'],
  ] as const;
  for (const [name, method, done, description] of changes) {
    const change = command(rules, `${name} <id>`, description, `rules ${name} 3f2a9c1e`);
    withScope(change, { all: false }).action(async (id: string, options: ScopeOptions) => {
      const rule = await daemon.request(method, { ...scopeOf(options), id });
      print(options, rule, () => presentChange(`${done}: ${worded(rule)}`, rule));
    });
  }
}
