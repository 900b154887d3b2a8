/** Compares the guard with other tools' loop rules on public agent runs. Usage: npx tsx bench/guard/main.ts DATA_FOLDER */
import { table } from '../../src/cli/output.ts';
import { Backtest } from '../../src/features/backtest/backtest.ts';
import type { AgentEvent } from '../../src/protocol/events.ts';
import { settingsSchema } from '../../src/protocol/settings.ts';
import { type Alarm, alarmsOf, BASELINES } from './baselines.ts';
import { agentStudyRuns, miniSweRuns, type Run } from './datasets.ts';

const LOOPS = ['loop', 'retry_spiral'];

const settings = settingsSchema.parse({});
const share = <T>(items: T[], counts: (item: T) => boolean): string =>
  `${items.filter(counts).length} of ${items.length}`;

/** The alarms of the guard and of each baseline on the same events. */
async function alarmsByRule(events: AgentEvent[]): Promise<[string, Alarm[]][]> {
  const backtest = new Backtest(settings);
  backtest.add(events);
  const { notes } = await backtest.run();
  const own = notes.map(({ agentSessionId, tsMs, causes: [cause] }) => ({ agentSessionId, tsMs, cause }));
  return [
    ['Waymark', own],
    ...Object.entries(BASELINES).map(([name, rule]): [string, Alarm[]] => [name, alarmsOf(rule, events)]),
  ];
}

async function reportRuns<Label extends string>(title: string, runs: Run<Label>[], labels: Label[]): Promise<void> {
  const results = await alarmsByRule(runs.flatMap(({ events }) => events));
  // The baselines, and the study's labels, know only of repeated calls.
  results.splice(1, 0, ['Waymark, loop only', results[0]?.[1].filter(({ cause }) => cause === 'loop') ?? []]);
  const rows = results.map(([name, alarms]) => {
    const loops = alarms.filter(({ cause }) => cause === undefined || LOOPS.includes(cause));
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

const [data] = process.argv.slice(2);
if (!data) throw new Error('Give the folder of evaluation data.');
await reportRuns('mini-swe-agent', miniSweRuns(data), ['resolved', 'unresolved']);
await reportRuns('Agent study', agentStudyRuns(data), ['repeating', 'clean']);
