import { statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { codeOf, messageOf, UserError } from '../base/errors.ts';
import { OWNER_ONLY, readText } from '../base/files.ts';
import { oneLine, plural } from '../base/text.ts';
import { command, daemon, type ScopeOptions, scopeOf, wholeNumber, withScope } from '../cli/action.ts';
import { print } from '../cli/output.ts';
import type { DemoOptions } from '../features/demo/run.ts';
import { isReport, pageDocument } from './document.ts';
import { loadSummary, type Report } from './summary.ts';
import { interruption, showDashboard, type UiOptions } from './ui.ts';

const HIGHEST_PORT = 65_535;

function port(text: string): number {
  if (wholeNumber(text) > HIGHEST_PORT) throw new InvalidArgumentError(`Expected a port from 0 to ${HIGHEST_PORT}.`);
  return Number(text);
}

function withServer(target: Command): Command {
  return target
    .option('--port <number>', "the dashboard's port; 0 takes any free one", port)
    .option('--no-open', 'do not open a browser');
}

async function report(options: ScopeOptions & { out: string }): Promise<void> {
  const scope = scopeOf(options);
  const [workspace] = await daemon.request('workspaces', scope);
  // This waits until the latest turns have been read for facts.
  await daemon.request('facts', { ...scope, status: 'confirmed' });
  const summary = await loadSummary((method, params) => daemon.request(method, params), scope);
  const title = options.all ? 'All workspaces' : (workspace?.name ?? 'No workspace');
  const file = resolve(options.out);
  const { html } = pageDocument('report', { ...summary, title, tsMs: Date.now() } satisfies Report);
  try {
    if (statSync(file, { throwIfNoEntry: false })?.size && !isReport(readText(file)))
      throw new Error('it exists and is not a Waymark report');
    writeFileSync(file, html, { mode: OWNER_ONLY });
  } catch (cause) {
    const reason = codeOf(cause) === 'ENOENT' ? 'its folder does not exist' : messageOf(cause);
    throw new UserError(`${file} cannot be written: ${reason}. Name another file with --out.`, { cause });
  }
  print(options, { file, sessions: summary.insights.sessions }, ({ sessions }) => {
    const wrote = `Wrote ${oneLine(file)}`;
    if (!workspace) return `${wrote}, but nothing is recorded here yet. Add --all, or run \`waymark import\`.`;
    return `${wrote}, covering ${plural(sessions, 'session')}. It quotes decisions, errors and file names, so read it before you share it.`;
  });
}

export function addDashboardCommands(program: Command): void {
  withServer(command(program, 'ui', 'open the dashboard in your browser', 'ui', 'ui --port 8080 --no-open')).action(
    (options: UiOptions) => showDashboard(daemon, options, interruption()),
  );

  withScope(command(program, 'report', 'write the overview and insights as one HTML file', 'report --out report.html'))
    .requiredOption('--out <file>', 'the file to write')
    .action(report);

  withServer(command(program, 'demo', 'watch Waymark at work on a made-up project', 'demo', 'demo --ui'))
    .option('--ui', 'then open the story in the dashboard')
    .action(async (options: DemoOptions) => (await import('../features/demo/run.ts')).runDemo(options));
}
