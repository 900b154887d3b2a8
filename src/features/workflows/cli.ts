import type { Command } from 'commander';
import { UserError } from '../../base/errors.ts';
import { command, daemon, type ScopeOptions, scopeOf, wholeNumber, withScope } from '../../cli/action.ts';
import { print } from '../../cli/output.ts';
import { presentAttempts, presentSkill, presentVerdict, presentWorkflows } from './present.ts';

type Options = ScopeOptions & { user?: boolean; limit?: number };

/** The daemon carries out what a caller that has gone asked for, so Ctrl-C must tell it to stop mining. */
async function list(options: Options): Promise<void> {
  const stopper = new AbortController();
  process.once('SIGINT', () => stopper.abort());
  const found = await daemon.request('workflows', scopeOf(options), stopper.signal).catch((error: unknown) => {
    throw stopper.signal.aborted ? new UserError('Mining was cancelled. What was proposed so far is kept.') : error;
  });
  print(options, found, () => presentWorkflows(found, options.all));
}

export function addWorkflowCommands(program: Command): void {
  const purpose = 'find procedures that recur, and turn them into skills';
  const workflows = withScope(command(program, 'workflows', purpose, 'workflows', 'workflows accept 3f2a')).action(
    list,
  );

  /** Options count on either side of the subcommand's name. */
  function add(usage: string, description: string, run: (options: Options, id: string) => Promise<void>): Command {
    const added = withScope(command(workflows, usage, description, `workflows ${usage.replace('<id>', '3f2a')}`));
    return added.action(() => run(added.optsWithGlobals(), added.args[0] ?? ''));
  }
  const ask =
    (method: 'workflow' | `${'accept' | 'reject' | 'revert'}Workflow`, present = presentVerdict) =>
    async (options: Options, id: string): Promise<void> =>
      print(options, await daemon.request(method, { ...scopeOf(options), id, user: options.user }), present);

  add('list', 'mine what is new, and list every workflow; Ctrl-C stops the mining', list);
  add('show <id>', "print a workflow's skill", ask('workflow', presentSkill));
  add('accept <id>', "write the skill where this project's agents load it", ask('acceptWorkflow')).option(
    '--user',
    'write it into your own skill folders instead of the project',
  );
  add('reject <id>', 'drop a proposal; neither it nor its variants come back', ask('rejectWorkflow'));
  add('revert <id>', 'take back an acceptance, removing its skill, or a rejection', ask('revertWorkflow'));
  add('log', 'show what became of each mined sequence, and why', async (options) => {
    const attempts = await daemon.request('miningAttempts', { ...scopeOf(options), limit: options.limit });
    print(options, attempts, () => presentAttempts(attempts, options.limit));
  }).option('--limit <n>', 'how many to show', wholeNumber, 20);
}
