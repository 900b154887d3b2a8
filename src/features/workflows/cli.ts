import type { Command } from 'commander';
import { UserError } from '../../base/errors.ts';
import { oneLine, plural, printable } from '../../base/text.ts';
import { command, daemon, type ScopeOptions, scopeOf, wholeNumber, withScope } from '../../cli/action.ts';
import { indent, print, style, when } from '../../cli/output.ts';
import { paragraphs, textTable } from '../history/words.ts';
import type { MiningAttempt, Workflow } from './api.ts';

type Options = ScopeOptions & { user?: boolean; limit?: number };

/** Any unique start of an id is accepted, and this much is one among thousands. */
const SHORT_ID = 8;

function heading({ id, title, status, sessions, workspaceName }: Workflow, withProject: boolean): string {
  const facts = [status, plural(sessions, 'session'), ...(withProject ? [oneLine(workspaceName)] : [])];
  return `${style.cyan(id.slice(0, SHORT_ID))}  ${style.bold(oneLine(title))}  ${style.dim(`(${facts.join(', ')})`)}`;
}

function renderList(workflows: Workflow[], withProject: boolean): string {
  if (workflows.length === 0) {
    return 'No procedure has ended well in enough sessions yet. `waymark config get workflows.minSessions` says how many it takes.';
  }
  const entries = workflows.map((workflow) => {
    const steps = workflow.status === 'proposed' ? workflow.steps.map((step, at) => `${at + 1}. ${oneLine(step)}`) : [];
    return [heading(workflow, withProject), ...steps.map((step) => indent(step))].join('\n');
  });
  const open = workflows.some(({ status }) => status === 'proposed');
  return paragraphs(
    ...entries,
    open
      ? style.dim('`waymark workflows show ID` prints the skill; `accept ID` writes it and `reject ID` drops it.')
      : '',
  );
}

function renderAttempts(attempts: MiningAttempt[]): string {
  const rows = attempts.map(({ tsMs, workflowId, result, sessions, reason }) => [
    when(tsMs),
    workflowId.slice(0, SHORT_ID),
    result,
    `${sessions}`,
    reason,
  ]);
  return (
    textTable(rows, { header: ['when', 'workflow', 'result', 'sessions', 'reason'], right: [3] }) ||
    'Nothing has been mined yet.'
  );
}

const listed = (heading: string, paths: string[]): string =>
  paths.length > 0 ? `${heading}\n${indent(paths.map((path) => oneLine(path)).join('\n'))}` : '';

/** The daemon carries out what a caller that has gone asked for, so Ctrl-C must tell it to stop mining. */
async function list(options: Options): Promise<void> {
  const stopper = new AbortController();
  process.once('SIGINT', () => stopper.abort());
  const found = await daemon.request('workflows', scopeOf(options), stopper.signal).catch((error: unknown) => {
    throw stopper.signal.aborted ? new UserError('Mining was cancelled. What was proposed so far is kept.') : error;
  });
  print(options, found, () => renderList(found, Boolean(options.all)));
}

export function addWorkflowCommands(program: Command): void {
  const workflows = withScope(
    command(
      program,
      'workflows',
      'find procedures that recur, and turn them into skills',
      'workflows',
      'workflows accept 3f2a',
    ),
  ).action(list);

  /** Options count on either side of the subcommand's name. */
  const subcommand = (
    usage: string,
    description: string,
    example: string,
    run: (options: Options, id: string) => Promise<void>,
  ): Command => {
    const added = withScope(command(workflows, usage, description, `workflows ${example}`));
    return added.action(() => run(added.optsWithGlobals(), added.args[0] ?? ''));
  };

  subcommand('list', 'mine what is new, and list every workflow; Ctrl-C stops the mining', 'list --all', list);
  subcommand('show <id>', "print a workflow's skill", 'show 3f2a', async (options, id) => {
    print(options, await daemon.request('workflow', { ...scopeOf(options), id }), (workflow) =>
      paragraphs(heading(workflow, true), printable(workflow.skill).trimEnd(), listed('Written to', workflow.files)),
    );
  });
  subcommand(
    'accept <id>',
    "write the skill where this project's agents load it",
    'accept 3f2a',
    async (options, id) => {
      const accepted = await daemon.request('acceptWorkflow', { ...scopeOf(options), id, user: options.user });
      print(options, accepted, ({ files }) => listed('Accepted. Agents load it in their next session from', files));
    },
  ).option('--user', 'write it into your own skill folders instead of the project');
  subcommand(
    'reject <id>',
    'drop a proposal; neither it nor its variants come back',
    'reject 3f2a',
    async (options, id) => {
      print(
        options,
        await daemon.request('rejectWorkflow', { ...scopeOf(options), id }),
        ({ title }) => `Rejected: ${oneLine(title)}`,
      );
    },
  );
  subcommand(
    'revert <id>',
    'take back an acceptance, removing its skill, or a rejection',
    'revert 3f2a',
    async (options, id) => {
      print(options, await daemon.request('revertWorkflow', { ...scopeOf(options), id }), ({ title, kept }) =>
        paragraphs(`A proposal again: ${oneLine(title)}`, listed('Left in place, because you changed it:', kept)),
      );
    },
  );
  subcommand('log', 'show what became of each mined sequence, and why', 'log', async (options) => {
    print(
      options,
      await daemon.request('miningAttempts', { ...scopeOf(options), limit: options.limit }),
      renderAttempts,
    );
  }).option('--limit <n>', 'how many to show', wholeNumber, 20);
}
