import { type Command, Option } from 'commander';
import { codeOf, UserError } from '../base/errors.ts';
import { missingLanceBuild } from '../base/lance-build.ts';
import { oneLine, plural } from '../base/text.ts';
import { Connection } from '../client/connection.ts';
import { STOPPING } from '../client/rpc/channel.ts';
import type { Framing } from '../client/rpc/frames.ts';
import { serveStdio } from '../client/stdio.ts';
import type { Status } from '../protocol/core.ts';
import { command, daemon, type OutputOptions, wholeNumber } from './action.ts';
import { print, progress, style, table } from './output.ts';

const PROGRESS_POLL_MS = 1000;
/** Room for a daemon that is just starting on a machine under load. */
const ANSWER_MS = 30_000;

const MODELS: Record<Status['modelsState'], string> = {
  cold: 'not loaded yet',
  loading: 'loading',
  ready: 'ready',
  unavailable: 'unavailable; search is by keyword only',
};

export function renderStatus({ version, pid, modelsState, pending, llm, problems }: Status): string {
  const rows = [
    ['daemon', `${version}, pid ${pid}`],
    ['models', MODELS[modelsState]],
    ['pending', pending === 0 ? 'nothing' : plural(pending, 'item')],
    ...(llm
      ? [
          [
            'LLM today',
            `${plural(llm.calls, 'call')}, ${llm.tokens.toLocaleString('en-US')} of ${plural(llm.dailyTokens, 'token')}`,
          ],
        ]
      : []),
  ];
  return withProblems(table(rows), problems);
}

function withProblems(text: string, problems: string[]): string {
  return [text, ...problems.map((problem) => `${style.yellow('!')} ${oneLine(problem)}`)].join('\n');
}

/** Asks the daemon that is there, if any. A `Client` would start or replace one. */
async function presentStatus(): Promise<Status | undefined> {
  const connection = await Connection.open(daemon.home);
  const timer = setTimeout(() => connection?.close(), ANSWER_MS);
  try {
    return (await connection?.request('status', {})) as Status | undefined;
  } catch (error) {
    if (codeOf(error) === STOPPING) return undefined;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

async function status(options: OutputOptions & { warm?: boolean }): Promise<void> {
  const found = await (options.warm ? daemon.request('status', { warm: true }) : presentStatus());
  if (found) return print(options, { running: true, ...found }, renderStatus);
  const problems = [missingLanceBuild() ?? []].flat();
  print(options, { running: false, problems }, () =>
    withProblems('No daemon is running. One starts when it is needed.', problems),
  );
}

async function drain(options: OutputOptions & { timeout?: number }): Promise<void> {
  const line = progress();
  const show = ({ pending }: Status): void => line.update(`${plural(pending, 'item')} to go`);
  const timer = setInterval(() => daemon.request('status', {}).then(show, () => line.done()), PROGRESS_POLL_MS);
  const { pending } = await daemon
    .request('drain', { timeoutMs: options.timeout && options.timeout * 1000 })
    .finally(() => {
      clearInterval(timer);
      line.done();
    });
  const status = { ...(await daemon.request('status', {})), pending };
  print(
    options,
    status,
    pending === 0 && status.problems.length === 0 ? () => 'Everything is stored and searchable.' : renderStatus,
  );
  if (pending > 0) throw new UserError(`${plural(pending, 'item')} still pending.`);
}

async function stop(options: OutputOptions): Promise<void> {
  const connection = await Connection.open(daemon.home);
  await connection?.request('stop', {});
  await connection?.untilClosed();
  print(options, { stopped: connection !== undefined }, ({ stopped }) =>
    stopped ? 'The daemon has stopped.' : 'No daemon was running.',
  );
}

export function addDaemonCommands(program: Command): void {
  const parent = program
    .command('daemon')
    .description('serve JSON-RPC on stdio, or manage the resident daemon')
    .addOption(
      new Option('--framing <kind>', 'Content-Length headers, or one message a line')
        .choices(['headers', 'lines'])
        .default('headers'),
    )
    .addHelpText(
      'after',
      `\nExample:\n  echo '{"jsonrpc":"2.0","id":1,"method":"status"}' | waymark daemon --framing lines`,
    )
    .action(({ framing }: { framing: Framing }) => serveStdio(daemon, framing));

  command(parent, 'status', 'show the resident daemon, if one is running', 'daemon status')
    .option('--warm', 'start it if need be, and have it load the models')
    .action(status);
  command(parent, 'drain', 'wait until all that was recorded is searchable', 'daemon drain --timeout 60')
    .option('--timeout <seconds>', 'give up after this long', wholeNumber)
    .action(drain);
  command(parent, 'stop', 'drain and stop the resident daemon', 'daemon stop').action(stop);
}
