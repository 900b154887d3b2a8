import { existsSync } from 'node:fs';
import semver from 'semver';
import { clientVersion } from '../../agents/setup/client.ts';
import { detectAgents, isReadFrom, placeOf, planInstall, projectRoot } from '../../agents/setup/install.ts';
import { INSTALLERS } from '../../agents/setup/installers.ts';
import { type Receipt, readReceipts } from '../../agents/setup/receipts.ts';
import { messageOf } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import type { Home } from '../../base/home.ts';
import { SPOOL_FILES, shimLog, spooledFiles } from '../../base/spool.ts';
import { plural } from '../../base/text.ts';
import { when } from '../../cli/output.ts';
import type { AgentName, HookActivity, HookKind, UnknownShapes } from '../../protocol/hooks.ts';
import type { Settings } from '../../protocol/settings.ts';
import { type Check, failure, ok, warning } from './check.ts';

const DAY_MS = 86_400_000;
/** An agent in use sends all of these every day, so one that lags the others by this much has stopped coming. */
const VITAL: HookKind[] = ['prompt', 'tool', 'stop'];
const LAG_MS = 3 * DAY_MS;
const SHOWN: HookKind[] = ['session-start', ...VITAL, 'session-end'];

/** For an install whose files are in order: whether the client will run them. */
async function clientCheck({ agent, place }: Receipt, others: Receipt[], hasEvents: boolean): Promise<Check> {
  const { title, command, versions, switchedOff, isTrusted, caveat } = INSTALLERS[agent];
  const where = place.project ? `in ${place.project}` : 'for the user';
  const here = placeOf(agent, place.project);
  if (!others.some((other) => other.agent === agent && isReadFrom(other, here)))
    return failure(
      title,
      `set up in ${place.folder}, but this environment makes it read other files`,
      `Run \`waymark install ${agent}\`.`,
    );
  const off = switchedOff?.(place, place.project ?? projectRoot());
  if (off) return failure(title, `its hooks are switched off by ${off}`, 'Change that setting.');
  const version = await clientVersion(command);
  if (version && semver.lt(semver.coerce(version) ?? '0.0.0', versions.oldest))
    return failure(title, `${version} is too old for the hooks`, `Update ${title} to ${versions.oldest} or later.`);
  if (version && Number.parseInt(version, 10) > versions.newestMajor)
    return warning(title, `${version} is newer than any that this Waymark knows`, 'Update Waymark.');
  if (isTrusted?.(place) === false && !hasEvents)
    return warning(title, `set up ${where}, but its hooks are not yet trusted`, caveat?.(place));
  return version
    ? ok(title, `${version}, connected ${where}`)
    : ok(title, `set up ${where}; its version is unchecked, as \`${command} --version\` gives none`);
}

/** Undefined when the files are as `install` would write them. */
function filesCheck(receipt: Receipt, settings: Settings): Check | undefined {
  const { agent, place, runtime } = receipt;
  const { title } = INSTALLERS[agent];
  const remedy = `Run \`waymark install ${agent}${place.project ? ` --project\` in ${place.project}` : '`'}.`;
  if (place.project && !existsSync(place.project)) return ok(title, `was installed in ${place.project}, which is gone`);
  const gone = [runtime.node, runtime.dist, runtime.perl].find((path) => path && !existsSync(path));
  if (gone) return failure(title, `its commands run ${gone}, which is gone`, remedy);
  try {
    const { changes } = planInstall(receipt, settings);
    const faults = changes.map(
      ({ what, action, path }) => `${what} ${action === 'added' ? 'missing from' : 'out of date in'} ${path}`,
    );
    const isHooked = !changes.some(({ what, action }) => what === 'hooks' && action === 'added');
    if (isHooked && runtime.perl === undefined)
      return warning(title, 'was set up by an earlier version, whose hooks start Node for every event', remedy);
    if (faults.length === 0) return undefined;
    return (changes.some(({ what }) => what === 'hooks') ? failure : warning)(title, faults.join('; '), remedy);
  } catch (error) {
    return failure(title, messageOf(error), `Correct the file. ${remedy}`);
  }
}

function activityCheck({ agent, place }: Receipt, seen: HookActivity[AgentName]): Check {
  const { title, caveat } = INSTALLERS[agent];
  const name = `${title} events`;
  if (!seen) return warning(name, 'none has arrived yet', caveat?.(place) ?? `Restart ${title} and send it a prompt.`);
  const detail = SHOWN.map((kind) => `${kind} ${seen[kind] ? when(seen[kind]) : 'never'}`).join(', ');
  if ((seen['missed-tool'] ?? 0) > (seen.tool ?? 0)) {
    const remedy = `Enable the waymark MCP server in ${title}, or run \`waymark config set hooks.viaMcp false\`.`;
    return warning(name, 'tool calls are read only when a turn ends, too late for notes on them', remedy);
  }
  const latest = Math.max(...VITAL.map((kind) => seen[kind] ?? 0));
  const silent = VITAL.filter((kind) => (seen[kind] ?? 0) < latest - LAG_MS);
  if (silent.length === 0) return ok(name, detail);
  const remedy = `If a turn with a tool call brings none, update ${title} and run \`waymark install ${agent}\`.`;
  return warning(name, detail, `No ${silent.join(' or ')} event has come lately. ${remedy}`);
}

/** `activity` is undefined when the daemon could not be asked. */
export async function agentChecks(
  home: Home,
  settings: Settings,
  activity: HookActivity | undefined,
): Promise<Check[]> {
  const receipts = readReceipts(home);
  const connected = new Map(receipts.map((receipt) => [receipt.agent, receipt]));
  const checks = [
    ...(await Promise.all(
      receipts.map(
        async (receipt) =>
          filesCheck(receipt, settings) ?? clientCheck(receipt, receipts, Boolean(activity?.[receipt.agent])),
      ),
    )),
    ...(activity ? [...connected].map(([agent, receipt]) => activityCheck(receipt, activity[agent])) : []),
    ...detectAgents()
      .filter((agent) => !connected.has(agent))
      .map((agent) =>
        warning(INSTALLERS[agent].title, 'present but not connected', `Run \`waymark install ${agent}\`.`),
      ),
  ];
  return checks.length > 0 ? checks : [warning('Agents', 'none was found', 'Install one, then run `waymark install`.')];
}

export function shapesCheck(shapes: UnknownShapes): Check[] {
  const seen = Object.entries(shapes).map(([shape, { count, lastMs }]) => `${shape} (${count}, last ${when(lastMs)})`);
  const remedy = 'A client has changed its formats. Update Waymark, and `waymark import` then reads what was missed.';
  return seen.length > 0 ? [warning('Unknown shapes', seen.join('; '), remedy)] : [];
}

export function shimCheck(home: Home): Check {
  const name = 'Shims';
  const path = shimLog(home);
  const lines = [`${path}.1`, path].flatMap((log) => (existsSync(log) ? readText(log).split('\n') : []));
  const recent = lines.filter((line) => Date.parse(line.split(' ', 1)[0] ?? '') > Date.now() - DAY_MS);
  const waiting = spooledFiles(home).length;
  if (waiting >= SPOOL_FILES) {
    const remedy = 'Run `waymark daemon drain`, and then `waymark import` for what was dropped.';
    return failure(name, `the spool is full with ${plural(waiting, 'event')}, so new ones are dropped`, remedy);
  }
  const spool = waiting > 0 ? `; ${plural(waiting, 'event')} waiting for the daemon` : '';
  const latest = recent.at(-1);
  if (!latest) return ok(name, `no errors in the last day${spool}`);
  const detail = `${plural(recent.length, 'error')} in the last day${spool}. The latest: ${latest.replace(/^\S+ /, '')}`;
  const remedy = latest.includes('in time')
    ? 'Such events are still recorded, but their notes come late. If it keeps happening, run `waymark daemon stop`.'
    : `${path} lists them all.`;
  return warning(name, detail, remedy);
}
