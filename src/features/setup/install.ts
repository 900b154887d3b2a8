import { type Change, detectAgents, install, placeOf, projectRoot, uninstall } from '../../agents/setup/install.ts';
import type { Place } from '../../agents/setup/installer.ts';
import { AGENT_NAMES, INSTALLERS } from '../../agents/setup/installers.ts';
import { isFor, readReceipts } from '../../agents/setup/receipts.ts';
import { messageOf, UsageError, UserError } from '../../base/errors.ts';
import { missingLanceBuild } from '../../base/lance-build.ts';
import { oneLine } from '../../base/text.ts';
import { daemon, type OutputOptions } from '../../cli/action.ts';
import { confirm } from '../../cli/confirm.ts';
import { indent, print, style, table, warn } from '../../cli/output.ts';
import { Connection } from '../../client/connection.ts';
import type { AgentName } from '../../protocol/hooks.ts';
import { readSettings } from '../../protocol/read-settings.ts';
import { offerDistilling } from '../distill/offer.ts';
import { loadModels } from './load-models.ts';

export type UninstallOptions = OutputOptions & { project?: boolean };
export type InstallOptions = UninstallOptions & { models: boolean; allowTools?: boolean };

/** A daemon agrees to stop at once, however busy it is. */
const DISMISS_MS = 3000;

interface Outcome {
  agent: AgentName;
  project?: string;
  changes: Change[];
  caveat?: string;
  error?: string;
}

function agentsNamed(names: string[]): AgentName[] {
  return [...new Set(names)].map((name) => {
    const agent = AGENT_NAMES.find((known) => known === name);
    if (!agent)
      throw new UsageError(`There is no agent "${oneLine(name, 40)}". Name any of: ${AGENT_NAMES.join(', ')}.`);
    return agent;
  });
}

/** One agent's unreadable settings do not hold up the others. */
function attempt(agent: AgentName, place: Place, work: () => Partial<Outcome>): Outcome {
  const outcome = { agent, project: place.project, changes: [] };
  try {
    return { ...outcome, ...work() };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...outcome, error: error.message };
  }
}

function renderOutcome({ agent, project, changes, caveat, error }: Outcome): string {
  const title = style.bold(INSTALLERS[agent].title) + (project ? ` in ${oneLine(project)}` : '');
  if (error) return `${title}: ${style.red('left as it was')}`;
  const rows = changes.map(({ action, what, path }) => [`${action} ${what}`, oneLine(path)]);
  const lines = changes.length > 0 ? [title, indent(table(rows))] : [`${title}: nothing to change`];
  return [...lines, ...(caveat ? [indent(`${style.yellow('!')} ${caveat}`)] : [])].join('\n');
}

function failIfRefused(outcomes: Outcome[]): void {
  const errors = outcomes.flatMap(({ error }) => error ?? []);
  if (errors.length > 0) throw new UserError(`${errors.join('\n')}\nCorrect that and run the command again.`);
}

async function fetchModels(): Promise<{ modelsReady: boolean; problems: string[] }> {
  const { modelsReady, problems } = await loadModels().catch((error) => ({
    modelsReady: false,
    problems: [messageOf(error)],
  }));
  return { modelsReady, problems };
}

const isInteractive = ({ json }: OutputOptions): boolean => !json && process.stdin.isTTY && process.stdout.isTTY;

async function offerImport(options: OutputOptions, runImport: () => Promise<unknown>): Promise<void> {
  const question = "Import your agents' earlier sessions now?";
  if (isInteractive(options) && (await confirm(question, true).catch(() => false))) await runImport();
  else process.stdout.write("`waymark import` adds your agents' earlier sessions to the memory.\n");
}

/** The agents that will ask before each search, since the user has not allowed it there. */
function asking(agents: AgentName[], project: string | undefined): string {
  const receipts = readReceipts(daemon.home).filter(({ allowsTools }) => allowsTools);
  const isAllowed = (agent: AgentName): boolean => receipts.some((one) => isFor(one, agent, placeOf(agent, project)));
  const waiting = agents.filter((agent) => INSTALLERS[agent].allow && !isAllowed(agent));
  return waiting.map((agent) => INSTALLERS[agent].title).join(' and ');
}

export async function installCommand(
  names: string[],
  options: InstallOptions,
  runImport: () => Promise<unknown>,
): Promise<void> {
  const { home } = daemon;
  const chosen = names.length > 0 ? agentsNamed(names) : detectAgents();
  if (chosen.length === 0) {
    throw new UserError(`No agent was found. Install one, or name it: waymark install ${AGENT_NAMES.join('|')}`);
  }
  const settings = readSettings(home.config);
  const noSearch = missingLanceBuild();
  if (noSearch) warn(noSearch);
  const project = options.project ? projectRoot() : undefined;
  const askers = asking(chosen, project);
  const offer = `Let ${askers} search and read Waymark's memory without asking each time?`;
  const allowTools = options.allowTools ?? (askers !== '' && isInteractive(options) && (await confirm(offer, true)));
  const agents = chosen.map((agent) => {
    const place = placeOf(agent, project);
    return attempt(agent, place, () => {
      const changes = install(home, agent, place, settings, allowTools);
      const hasNewHooks = changes.some(({ what }) => what === 'hooks');
      return { changes, caveat: hasNewHooks ? INSTALLERS[agent].caveat?.(place) : undefined };
    });
  });
  const say = (text: string): unknown => options.json || process.stdout.write(`${text}\n`);
  say(agents.map(renderOutcome).join('\n'));

  const models = options.models && agents.some(({ error }) => !error) ? await fetchModels() : undefined;
  if (options.json) print(options, { agents, ...models }, String);
  if (models?.modelsReady) say('\nThe models are ready.');
  for (const problem of models?.problems ?? []) say(`${style.yellow('!')} ${oneLine(problem)}`);
  failIfRefused(agents);
  if (options.json) return;
  if (agents.some(({ changes }) => changes.length > 0)) {
    say('Agents that are running now pick this up when they restart.');
    if (askers && !allowTools)
      say(`${askers} asks before it searches the memory. \`waymark install --allow-tools\` lets it.`);
    await offerImport(options, runImport);
  }
  await offerDistilling(chosen);
}

/** Wherever a receipt says, and the usual place too, in case the data home that held its receipt is gone. */
function placesOf(agent: AgentName, project: string | undefined): Place[] {
  const usual = placeOf(agent, project);
  const elsewhere = readReceipts(daemon.home).filter((other) => other.agent === agent && !isFor(other, agent, usual));
  return project ? [usual] : [usual, ...elsewhere.map(({ place }) => place)];
}

/** One that does not answer is not waited for: it has no more hooks to keep it from leaving when idle. */
async function dismissDaemon(): Promise<void> {
  const connection = await Connection.open(daemon.home);
  const timer = setTimeout(() => connection?.close(), DISMISS_MS);
  await connection?.request('stop', {}).catch(() => {});
  clearTimeout(timer);
}

export async function uninstallCommand(names: string[], options: UninstallOptions): Promise<void> {
  const { home } = daemon;
  const project = options.project ? projectRoot() : undefined;
  const agents = (names.length > 0 ? agentsNamed(names) : AGENT_NAMES)
    .flatMap((agent) =>
      placesOf(agent, project).map((place) =>
        attempt(agent, place, () => ({ changes: uninstall(home, agent, place) })),
      ),
    )
    .filter(({ changes, error }) => changes.length > 0 || error);
  if (readReceipts(home).length === 0) await dismissDaemon();
  print(options, { agents }, () =>
    agents.length === 0
      ? 'Waymark was not installed there.'
      : `${agents.map(renderOutcome).join('\n')}\n\nWhat Waymark remembers is still in ${oneLine(home.root)}.`,
  );
  failIfRefused(agents);
}
