import { join } from 'node:path';
import semver from 'semver';
import { engines } from '../../../package.json';
import { messageOf } from '../../base/errors.ts';
import { oneLine, plural } from '../../base/text.ts';
import { daemon, type OutputOptions } from '../../cli/action.ts';
import { print, style, table } from '../../cli/output.ts';
import { Connection } from '../../client/connection.ts';
import type { HookActivity } from '../../protocol/hooks.ts';
import { parseSettings, readSettings } from '../../protocol/read-settings.ts';
import { CLOSURES, describePause, howToResume } from '../pause/cli.ts';
import { agentChecks, shapesCheck, shimCheck } from './agent-checks.ts';
import { type Check, failure, ok, warning } from './check.ts';
import { liveChecks } from './live-checks.ts';
import { loadModels } from './load-models.ts';

/** A daemon answers `status` at once, however busy it is. */
const HUNG_AFTER_MS = 10_000;
const MARKS = { ok: style.green('ok'), warn: style.yellow('warn'), fail: style.red('FAIL') };

function nodeCheck(): Check {
  const oldest = engines.node.replace('>=', '');
  const { node } = process.versions;
  const isRecent = semver.satisfies(node, engines.node, { includePrerelease: true });
  return isRecent ? ok('Node', node) : failure('Node', node, `Install Node ${oldest} or later.`);
}

/** A check that throws has failed, and its error says why. */
async function checking(name: string, run: () => Check[] | Promise<Check[]>): Promise<Check[]> {
  try {
    return await run();
  } catch (error) {
    return [failure(name, messageOf(error))];
  }
}

async function isHung(): Promise<boolean> {
  const connection = await Connection.open(daemon.home);
  let hung = false;
  const timer = setTimeout(() => {
    hung = true;
    connection?.close();
  }, HUNG_AFTER_MS);
  await connection?.request('status', {}).catch(() => {});
  clearTimeout(timer);
  connection?.close();
  return hung;
}

async function indexCheck(): Promise<Check> {
  const workspaces = await daemon.request('workspaces', { all: true });
  const capsules = workspaces.reduce((sum, workspace) => sum + workspace.capsules, 0);
  try {
    await daemon.request('query', { directory: process.cwd(), text: 'doctor', limit: 1, all: true });
    return ok('Index', `answers; ${plural(capsules, 'capsule')} in ${plural(workspaces.length, 'workspace')}`);
  } catch (error) {
    return failure('Index', messageOf(error), 'If the index is damaged, `waymark reindex --all` builds it again.');
  }
}

async function daemonChecks(): Promise<Check[]> {
  if (await isHung()) {
    const remedy = `End the process whose pid is in ${join(daemon.home.logs, 'daemon.log')}. The next hook starts another.`;
    return [failure('Daemon', 'is running but does not answer', remedy)];
  }
  const { modelsReady } = await loadModels();
  const index = await indexCheck();
  const { version, pid, pending, problems } = await daemon.request('status', {});
  const { closed, pauses } = await daemon.request('recording', { directory: process.cwd() });
  return [
    ok('Daemon', `${version}, pid ${pid}, ${plural(pending, 'item')} pending, data in ${daemon.home.root}`),
    ...problems.map((problem) => warning('Daemon', problem)),
    ...pauses.map((pause) => warning('Recording', describePause(pause), howToResume(pause))),
    ...(closed === 'excluded' ? [ok('Recording', CLOSURES.excluded)] : []),
    modelsReady
      ? ok('Models', `loaded from ${daemon.home.models}`)
      : warning('Models', 'unavailable, so search is by keyword only', 'Run `waymark install` while online.'),
    index,
  ];
}

function render({ checks }: { checks: Check[] }): string {
  return table(
    checks.flatMap(({ name, status, detail, remedy }) => [
      [MARKS[status], name, oneLine(detail)],
      ...(remedy ? [['', '', style.bold(oneLine(remedy))]] : []),
    ]),
  );
}

export async function doctorCommand(options: OutputOptions & { live?: boolean }): Promise<void> {
  const { home } = daemon;
  let settings = parseSettings('', home.config);
  let activity: HookActivity | undefined;
  const checks = [
    nodeCheck(),
    ...(await checking('Settings', () => {
      settings = readSettings(home.config);
      return [ok('Settings', settings.notes.enabled ? 'valid' : 'valid; notes are turned off')];
    })),
    ...(await checking('Daemon', async () => {
      const found = await daemonChecks();
      if (found[0]?.status !== 'ok') return found;
      activity = await daemon.request('hookActivity', {});
      return [...found, ...shapesCheck(await daemon.request('unknownShapes', {}))];
    })),
    ...(await checking('Agents', () => agentChecks(home, settings, activity))),
    ...(await checking('Hooks', () => (options.live ? liveChecks(home) : []))),
    ...(await checking('Shims', () => [shimCheck(home)])),
  ];
  const healthy = checks.every(({ status }) => status !== 'fail');
  print(options, { ok: healthy, checks, activity }, render);
  if (!healthy) process.exitCode = 1;
}
