import { existsSync } from 'node:fs';
import { detectAgents, planInstall } from '../../agents/setup/install.ts';
import { INSTALLERS } from '../../agents/setup/installers.ts';
import { type Receipt, readReceipts } from '../../agents/setup/receipts.ts';
import { messageOf } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import type { Home } from '../../base/home.ts';
import { SPOOL_FILES, shimLog, spooledFiles } from '../../base/spool.ts';
import { plural } from '../../base/text.ts';
import { when } from '../../cli/output.ts';
import type { AgentName, HookActivity, HookKind } from '../../protocol/hooks.ts';
import type { Settings } from '../../protocol/settings.ts';
import { type Check, failure, ok, warning } from './check.ts';

const DAY_MS = 86_400_000;
/** An agent in use sends all of these every day, so one that lags the others by this much has stopped coming. */
const VITAL: HookKind[] = ['prompt', 'tool', 'stop'];
const LAG_MS = 3 * DAY_MS;
const SHOWN: HookKind[] = ['session-start', ...VITAL, 'session-end'];

function wiringCheck(receipt: Receipt, settings: Settings): Check {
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
    if (faults.length === 0) return ok(title, `connected ${place.project ? `in ${place.project}` : 'for the user'}`);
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
export function agentChecks(home: Home, settings: Settings, activity: HookActivity | undefined): Check[] {
  const receipts = readReceipts(home);
  const connected = new Map(receipts.map((receipt) => [receipt.agent, receipt]));
  const checks = [
    ...receipts.map((receipt) => wiringCheck(receipt, settings)),
    ...(activity ? [...connected].map(([agent, receipt]) => activityCheck(receipt, activity[agent])) : []),
    ...detectAgents()
      .filter((agent) => !connected.has(agent))
      .map((agent) =>
        warning(INSTALLERS[agent].title, 'present but not connected', `Run \`waymark install ${agent}\`.`),
      ),
  ];
  return checks.length > 0 ? checks : [warning('Agents', 'none was found', 'Install one, then run `waymark install`.')];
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
