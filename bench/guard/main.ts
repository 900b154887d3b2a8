/** Usage: npx tsx bench/guard/main.ts DATA_FOLDER [--no-models] */
import { parseArgs } from 'node:util';
import { pino } from 'pino';
import { findHome } from '../../src/base/home.ts';
import { packagePath } from '../../src/base/package-path.ts';
import { table } from '../../src/cli/output.ts';
import { Backtest } from '../../src/features/backtest/backtest.ts';
import { createModels } from '../../src/inference/models.ts';
import type { Models } from '../../src/inference/types.ts';
import type { AgentEvent } from '../../src/protocol/events.ts';
import { settingsSchema } from '../../src/protocol/settings.ts';
import { type Alarm, alarmsOf, BASELINES } from './baselines.ts';
import { agentStudyRuns, miniSweRuns, type Run, readRows, realSessions } from './datasets.ts';

interface Episode {
  agentSessionId: string;
  kind: string;
  fromTsMs: number;
  toTsMs: number;
  sure: boolean;
}

/** The causes that count as catching each kind of episode. A baseline's alarm counts for any kind. */
const CATCHES: Record<string, string[]> = {
  loop: ['loop', 'retry_spiral'],
  retry_spiral: ['loop', 'retry_spiral'],
  drift: ['drift'],
  false_progress: ['false_progress'],
  pushback_spiral: ['spec', 'frustration'],
};
/** A label's times are those of transcript entries, which can be a moment off those of events. */
const SLACK_MS = 1000;

const settings = settingsSchema.parse({});
const share = <T>(items: T[], counts: (item: T) => boolean): string =>
  `${items.filter(counts).length} of ${items.length}`;

/** The alarms of the guard and of each baseline on the same events. */
async function alarmsByRule(events: AgentEvent[], models?: Models): Promise<[string, Alarm[]][]> {
  const backtest = new Backtest(settings);
  await backtest.add(events);
  const { notes } = await backtest.run(models);
  const own = notes.map(({ agentSessionId, tsMs, causes: [cause] }) => ({ agentSessionId, tsMs, cause }));
  return [
    ['Waymark', own],
    ...Object.entries(BASELINES).map(([name, rule]): [string, Alarm[]] => [name, alarmsOf(rule, events)]),
  ];
}

/** A warning that was read as wrong catches nothing, even if it falls within an episode. */
function isCaught({ agentSessionId, kind, fromTsMs, toTsMs }: Episode, alarms: Alarm[]): boolean {
  return alarms
    .filter((alarm) => alarm.cause === undefined || (CATCHES[kind]?.includes(alarm.cause) && verdictOn(alarm)))
    .some(
      (alarm) =>
        alarm.agentSessionId === agentSessionId && alarm.tsMs >= fromTsMs - SLACK_MS && alarm.tsMs <= toTsMs + SLACK_MS,
    );
}

const verdicts = readRows<Alarm & { right: boolean }>(packagePath('bench', 'guard', 'warning-verdicts.jsonl'));

/** Whether a warning of the guard was read as right; undefined if it has not been read. */
function verdictOn({ agentSessionId, tsMs, cause }: Alarm): boolean | undefined {
  return verdicts.find((read) => read.agentSessionId === agentSessionId && read.tsMs === tsMs && read.cause === cause)
    ?.right;
}

function reportPrecision(warnings: Alarm[]): void {
  const causes = [...new Set(warnings.map(({ cause = '' }) => cause))].sort();
  const rows = [...causes, 'all'].map((name) => [
    name,
    share(
      warnings.filter(({ cause }) => name === 'all' || name === cause),
      (warning) => verdictOn(warning) === true,
    ),
  ]);
  console.log(`\n${table(rows, { header: ['Cause', 'Right'] })}`);
  for (const warning of warnings.filter((candidate) => verdictOn(candidate) === undefined)) {
    console.log(`Not yet read, so counted as wrong: ${JSON.stringify(warning)}`);
  }
}

async function reportRealSessions(data: string, models: Models | undefined): Promise<void> {
  const events = await realSessions(data);
  const episodes = readRows<Episode>(packagePath('bench', 'guard', 'stuck-episodes.jsonl'));
  const calls = events.filter(({ type }) => type === 'tool').length;
  const results = await alarmsByRule(events, models);
  const rows = results.map(([name, alarms]) => [
    name,
    String(alarms.length),
    ((100 * alarms.length) / calls).toFixed(2),
    ...[episodes, episodes.filter(({ sure }) => sure)].map((some) =>
      share(some, (episode) => isCaught(episode, alarms)),
    ),
  ]);
  console.log(`Real sessions, ${calls} tool calls, ${models ? 'with' : 'without'} the models`);
  console.log(table(rows, { header: ['Rule', 'Warnings', 'Per 100 calls', 'Episodes caught', 'Sure ones'] }));
  reportPrecision(results[0]?.[1] ?? []);
}

async function reportRuns<Label extends string>(title: string, runs: Run<Label>[], labels: Label[]): Promise<void> {
  const results = await alarmsByRule(runs.flatMap(({ events }) => events));
  // The baselines, and the study's labels, know only of repeated calls.
  results.splice(1, 0, ['Waymark, loop only', results[0]?.[1].filter(({ cause }) => cause === 'loop') ?? []]);
  const rows = results.map(([name, alarms]) => {
    const loops = alarms.filter(({ cause }) => cause === undefined || CATCHES.loop?.includes(cause));
    const alarmed = new Set(loops.map(({ agentSessionId }) => agentSessionId));
    return [
      name,
      ...labels.map((label) =>
        share(
          runs.filter((run) => run.label === label),
          ({ id }) => alarmed.has(id),
        ),
      ),
    ];
  });
  console.log(`\n${title}: runs with a loop or spiral warning\n${table(rows, { header: ['Rule', ...labels] })}`);
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { 'no-models': { type: 'boolean' } } });
const [data] = positionals;
if (!data) throw new Error('Give the folder of evaluation data.');
const models = values['no-models']
  ? undefined
  : createModels({ folder: findHome().models, settings: () => settings, log: pino({ enabled: false }) });
try {
  if (models && !(await models.load())) throw new Error(`${models.problem} Pass --no-models to go on without them.`);
  await reportRealSessions(data, models);
  await reportRuns('mini-swe-agent', miniSweRuns(data), ['resolved', 'unresolved']);
  await reportRuns('Agent study', agentStudyRuns(data), ['repeating', 'clean']);
} finally {
  await models?.close();
}
