import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { OWNER_ONLY } from '../../base/files.ts';
import { oneLine, plural } from '../../base/text.ts';
import { command, daemon, type OutputOptions, type ScopeOptions, scopeOf, withScope } from '../../cli/action.ts';
import { asMarkdown, print, table, toJson, when } from '../../cli/output.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';
import type { WorkspaceInfo } from '../../protocol/core.ts';
import { addForgetCommand } from '../forget/cli.ts';
import { presentHeadedCapsule } from './present.ts';
import { addSourceCommands } from './source-cli.ts';

interface ExportOptions extends ScopeOptions {
  format: 'jsonl' | 'markdown' | 'md';
  out?: string;
}

const EXPORT_PAGE = 200;

async function* everyCapsule(options: ScopeOptions): AsyncGenerator<CapsuleView> {
  for (let offset = 0; ; offset += EXPORT_PAGE) {
    const page = await daemon.request('export', { ...scopeOf(options), offset, limit: EXPORT_PAGE });
    if (page.length === 0) return;
    yield* page;
  }
}

async function* exported(options: ExportOptions): AsyncGenerator<string> {
  let count = 0;
  for await (const capsule of everyCapsule(options)) {
    if (options.json) yield `${count++ === 0 ? '[' : ','}\n${toJson(capsule)}`;
    else yield options.format === 'jsonl' ? `${toJson(capsule)}\n` : `${asMarkdown(presentHeadedCapsule(capsule))}\n\n`;
  }
  if (options.json) yield count === 0 ? '[]\n' : '\n]\n';
}

function renderWorkspaces(workspaces: WorkspaceInfo[]): string {
  if (workspaces.length === 0)
    return 'Nothing is recorded yet. `waymark import` reads what your agents have done so far.';
  const rows = workspaces.map(({ id, name, capsules, lastTsMs, root }) => [
    id,
    oneLine(name),
    `${capsules}`,
    lastTsMs ? when(lastTsMs) : '',
    oneLine(root),
  ]);
  return table(rows, { header: ['id', 'name', 'capsules', 'latest', 'folder'], right: [2] });
}

export function addDataCommands(program: Command): void {
  addSourceCommands(program);
  command(program, 'show <id>', 'show one capsule whole', 'show 3f2a9c1e').action(
    async (id: string, options: OutputOptions) => {
      print(options, await daemon.request('show', { id }), presentHeadedCapsule);
    },
  );

  withScope(
    command(
      program,
      'export',
      'write out capsules, oldest first',
      'export --all --out memory.jsonl',
      'export --format markdown',
    ),
  )
    .addOption(
      new Option('--format <format>', 'the form to write').choices(['jsonl', 'markdown', 'md']).default('jsonl'),
    )
    .option('--out <file>', 'write to a file instead of stdout')
    .action((options: ExportOptions) =>
      pipeline(exported(options), options.out ? createWriteStream(options.out, { mode: OWNER_ONLY }) : process.stdout),
    );

  addForgetCommand(program);

  const workspaces = command(program, 'workspaces', 'list the projects that Waymark knows', 'workspaces');
  command(
    workspaces,
    'merge <from> <into>',
    'make two workspaces one',
    'workspaces merge 0c41d2aa97be d83a3fc0c40a',
  ).action(async (from: string, into: string, _options: unknown, self: Command) => {
    const merged = await daemon.request('mergeWorkspaces', { from, into });
    print(
      self.optsWithGlobals(),
      merged,
      ({ name, capsules }) => `Merged. ${oneLine(name)} now has ${plural(capsules, 'capsule')}.`,
    );
  });
  workspaces.action(async (options: OutputOptions) => {
    print(options, await daemon.request('workspaces', {}), renderWorkspaces);
  });
}
