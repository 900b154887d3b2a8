import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { uniqBy } from 'es-toolkit';
import type { Home } from '../../base/home.ts';
import { packagePath } from '../../base/package-path.ts';
import type { AgentName } from '../../protocol/hooks.ts';
import type { Settings } from '../../protocol/settings.ts';
import { hasMcpRoute } from '../hooks/mcp-route.ts';
import { OUTCOME_SKILL } from '../outcome-skill.ts';
import { findExecutable } from './client.ts';
import { type Change, missingFolders, type Plan, plan, removeEmptyFolders, write } from './file-edits.ts';
import type { Patch, Place, Runtime } from './installer.ts';
import { AGENT_NAMES, INSTALLERS } from './installers.ts';
import { ownFile } from './patches.ts';
import { isFor, type Receipt, readReceipts, writeReceipts } from './receipts.ts';

export type { Change };

type Policies = Pick<Settings, 'rules' | 'delegation' | 'hooks'>;

const SKILL_MARK = '<!-- Written by `waymark install`. Delete this line to keep your own edits. -->';

/** The system's own, as one on the PATH may be a version manager's slow wrapper. */
const PERL = '/usr/bin/perl';

export const systemPerl = (): string | null =>
  ['linux', 'darwin'].includes(process.platform) && existsSync(PERL) ? PERL : null;

/** The MCP tools that change nothing. */
export const READING_TOOLS = ['search', 'get_capsule', 'trace', 'brief', 'handoff'];

const isStrict = ({ rules, delegation }: Policies): boolean =>
  rules.policy === 'strict' || delegation.policy === 'strict';

export function placeOf(agent: AgentName, project?: string): Place {
  const userHome = homedir();
  const folderFor = (home: string): string => resolve(INSTALLERS[agent].folder(home, process.env));
  // A folder that does not depend on the home is one that a variable names.
  return {
    folder: folderFor(userHome),
    isNamed: folderFor(userHome) === folderFor(join(userHome, '_')),
    userHome,
    project,
  };
}

/** The root of the checkout that the command runs in, or else its folder. */
export function projectRoot(folder = process.cwd()): string {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? process.cwd() : projectRoot(dirname(folder));
}

/** The agents that have a settings folder or are on the PATH. */
export function detectAgents(): AgentName[] {
  return AGENT_NAMES.filter((agent) => existsSync(placeOf(agent).folder) || isOnPath(agent));
}

export function isOnPath(agent: AgentName): boolean {
  return Boolean(findExecutable(INSTALLERS[agent].command));
}

function currentRuntime(home: Home): Runtime {
  return {
    node: process.execPath,
    perl: systemPerl(),
    dist: packagePath('dist'),
    home: home.root,
    models: process.env.WAYMARK_MODELS ? home.models : undefined,
    platform: process.platform,
  };
}

function receiptFor(home: Home, agent: AgentName, place: Place): Receipt {
  const kept = readReceipts(home).find((receipt) => isFor(receipt, agent, place));
  return kept ?? { agent, place, runtime: currentRuntime(home), undo: {}, createdFolders: [] };
}

function patchesOf({ agent, place, runtime, allowsTools }: Receipt, strict = false, viaMcp = false): Patch[] {
  const installer = INSTALLERS[agent];
  const skill = join(installer.skillFolder(place), OUTCOME_SKILL.name, 'SKILL.md');
  return [
    ...installer.patches({ ...place, runtime, strict, viaMcp }),
    ...(allowsTools && installer.allow ? [installer.allow(place, READING_TOOLS)] : []),
    ownFile(skill, 'skill', `${OUTCOME_SKILL.text}\n${SKILL_MARK}\n`, SKILL_MARK),
  ];
}

export const hooksFileOf = (receipt: Receipt): string =>
  patchesOf(receipt).find(({ what }) => what === 'hooks')?.path ?? '';

/** Whether a client that looks in `place` finds the files of this install. */
export function isReadFrom(receipt: Receipt, place: Place): boolean {
  const pathsOf = (one: Receipt): string =>
    patchesOf(one)
      .map(({ path }) => path)
      .join();
  return pathsOf(receipt) === pathsOf({ ...receipt, place });
}

/** False where the user has a server of their own under Waymark's name, which may know nothing of hooks. */
function hasOurServer(receipt: Receipt): boolean {
  const servers = patchesOf(receipt).filter(({ what }) => what === 'MCP server');
  let isOurs = false;
  plan(servers, (patch, text) => {
    const installed = patch.apply(text, {});
    isOurs = patch.remove(installed, {}) !== installed;
    return text;
  });
  return isOurs;
}

/** What would bring an install up to date. Notes in the receipt how to undo it. */
export function planInstall(receipt: Receipt, policies: Policies, only?: Patch['what']): Plan {
  const viaMcp = policies.hooks.viaMcp && hasMcpRoute(receipt.agent) && hasOurServer(receipt);
  const patches = patchesOf(receipt, isStrict(policies), viaMcp).filter(({ what }) => !only || what === only);
  return plan(patches, (patch, text) => {
    const undo = receipt.undo[patch.path] ?? {};
    receipt.undo[patch.path] = undo;
    return patch.apply(text, undo);
  });
}

function carryOut(home: Home, receipt: Receipt, edits: Plan): Change[] {
  const others = readReceipts(home).filter((other) => !isFor(other, receipt.agent, receipt.place));
  const createdFolders = [...new Set([...receipt.createdFolders, ...missingFolders(edits)])];
  // The receipt goes first, so that an install which fails halfway can still be undone.
  writeReceipts(home, [...others, { ...receipt, createdFolders }]);
  write(edits);
  return edits.changes;
}

export function install(home: Home, agent: AgentName, place: Place, policies: Policies, allowTools = false): Change[] {
  const earlier = receiptFor(home, agent, place);
  const receipt = { ...earlier, place, runtime: currentRuntime(home), allowsTools: allowTools || earlier.allowsTools };
  return carryOut(home, receipt, planInstall(receipt, policies));
}

/** Works without a receipt too, as after the data home was deleted; only emptied files and folders then stay. */
export function uninstall(home: Home, agent: AgentName, place: Place): Change[] {
  const receipt = receiptFor(home, agent, place);
  // Whether a variable names the folder decides where a file goes, and may have changed between installs.
  const both = [true, false].flatMap((isNamed) => patchesOf({ ...receipt, place: { ...receipt.place, isNamed } }));
  const patches = uniqBy(both, ({ path, what }) => `${what} ${path}`);
  // A file that never names Waymark is not even parsed, so a broken one of another agent's is no obstacle.
  const edits = plan(patches, (patch, text) =>
    text?.includes('waymark') ? patch.remove(text, receipt.undo[patch.path] ?? {}) : text,
  );
  write(edits);
  removeEmptyFolders(receipt.createdFolders);
  const receipts = readReceipts(home);
  const others = receipts.filter((other) => !isFor(other, agent, place));
  if (others.length < receipts.length) writeReceipts(home, others);
  return edits.changes;
}

/** Changes the hooks as the settings now need, wherever they are still in place. */
export function refreshInstalls(home: Home, policies: Policies): Change[] {
  return readReceipts(home).flatMap((receipt) => {
    const edits = planInstall(receipt, policies, 'hooks');
    return edits.changes.some(({ action }) => action === 'updated') ? carryOut(home, receipt, edits) : [];
  });
}
