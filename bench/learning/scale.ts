/** Times the reports on 1,000 made-up sessions of 100 events. Usage: npx tsx bench/learning/scale.ts */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { costReport } from '../../src/features/cost/report.ts';
import { History } from '../../src/features/history/history.ts';
import { insightsOf } from '../../src/features/outcomes/insights.ts';
import { minePatterns } from '../../src/features/workflows/mine.ts';
import { trailsOf } from '../../src/features/workflows/miner.ts';
import type { EventBody, JournalEvent } from '../../src/protocol/journal.ts';
import { settingsSchema } from '../../src/protocol/settings.ts';
import type { ToolCall } from '../../src/protocol/tool-call.ts';
import { Workspaces } from '../../src/store/workspaces.ts';
import { digestCall } from '../../src/tools/digest-call.ts';

const SESSIONS = 1000;
const EVENTS = 100;
const SCRIPTS = ['test', 'lint', 'build', 'format', 'docs', 'migrate', 'seed', 'preview'];

/** A scrambled but repeatable choice. */
const pick = (seed: number, among: number): number => (Math.imul(seed ^ (seed >>> 3), 2_654_435_761) >>> 12) % among;

function callAt(seed: number): ToolCall {
  const path = `src/part${pick(seed, 200)}.ts`;
  const calls: ToolCall[] = [
    { name: 'Read', path, output: path.repeat(200) },
    { name: 'Edit', path, oldText: 'total()', newText: `total(${seed})` },
    { name: 'Bash', command: `grep -rn total ${path} | head`, output: path, exitCode: 0 },
    {
      name: 'Bash',
      command: `npm run ${SCRIPTS[pick(seed + 1, SCRIPTS.length)]} 2>&1 | tail`,
      output: 'ok',
      exitCode: 0,
    },
  ];
  return calls[pick(seed + 2, calls.length)] as ToolCall;
}

function eventAt(session: number, at: number): JournalEvent {
  const seed = session * EVENTS + at;
  const body = (): EventBody => {
    if (at % 25 === 0) return { type: 'prompt', text: `Change the totals in part ${seed}` };
    if (at % 2 === 1)
      return {
        type: 'request',
        id: `${seed}`,
        usage: { modelId: 'big', tokensCacheRead: 20_000 + at * 400, tokensOutput: 90 },
      };
    return { type: 'tool', call: digestCall(callAt(seed), { directory: '/project', root: '/project' }) };
  };
  return { ...body(), seq: at + 1, tsMs: Date.UTC(2026, 0) + seed * 60_000 };
}

async function timed(work: () => unknown): Promise<{ ms: number; longestStallMs: number }> {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  await sleep(5);
  const start = performance.now();
  await work();
  const ms = Math.round(performance.now() - start);
  await sleep(5);
  delay.disable();
  return { ms, longestStallMs: Math.round(delay.max / 1e6) };
}

const root = mkdtempSync(join(tmpdir(), 'waymark-bench-'));
try {
  const workspaces = new Workspaces(join(root, 'workspaces'));
  const { workspace } = await workspaces.open(root);
  const { journal } = workspace;
  for (let session = 0; session < SESSIONS; session++) {
    journal.append(
      { agentKind: 'claude', agentSessionId: `${session}` },
      Array.from({ length: EVENTS }, (_, at) => eventAt(session, at)),
    );
  }
  for (const file of journal.sessions()) journal.seal(file);
  const history = new History(workspaces);
  const sessions = () => history.sessions([workspace]);
  const rows = {
    'only reading the journals': await timed(() => journal.sessions().map((file) => [...journal.read(file)].length)),
    'the first report': await timed(async () => insightsOf(await sessions(), [])),
    'the first after a restart': await timed(async () =>
      insightsOf(await new History(workspaces).sessions([workspace]), []),
    ),
    'insights again': await timed(async () => insightsOf(await sessions(), [])),
    'cost again': await timed(async () => costReport(await sessions(), settingsSchema.parse({}), 10)),
    mining: await timed(async () => minePatterns(trailsOf(await sessions()), 3, new AbortController().signal)),
  };
  const bare = rows['only reading the journals'].ms;
  console.table(
    Object.entries(rows).map(([work, row]) => ({ work, ...row, timesReading: (row.ms / bare).toFixed(2) })),
  );
} finally {
  rmSync(root, { recursive: true, force: true });
}
