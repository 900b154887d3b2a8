/** Imports the real sessions and checks the learning reports. Usage: npm run build && npx tsx bench/learning/main.ts DATA_FOLDER */
import { join } from 'node:path';
import { sumBy, uniq } from 'es-toolkit';
import { advise } from '../../src/features/cost/advice.ts';
import type { CostReport } from '../../src/features/cost/api.ts';
import { costCalls, estimateTokens } from '../../src/features/cost/call-costs.ts';
import { DelegationTracker } from '../../src/features/cost/delegation.ts';
import { requestsIn } from '../../src/features/cost/usage.ts';
import { digestSession } from '../../src/features/history/digest.ts';
import { groupBy } from '../../src/features/history/tally.ts';
import type { Insights } from '../../src/features/outcomes/api.ts';
import { inferOutcome } from '../../src/features/outcomes/infer.ts';
import type { Workflow } from '../../src/features/workflows/api.ts';
import type { JournalEvent } from '../../src/protocol/journal.ts';
import { SessionModel } from '../../src/session/model.ts';
import { prepare } from '../../src/session/prepare.ts';
import { Workspaces } from '../../src/store/workspaces.ts';
import { miniSweRuns } from '../guard/datasets.ts';
import { FOLDERS, independentCount } from './independent-count.ts';
import { inScratchHome, type Scratch } from './scratch.ts';
import verdicts from './verdicts.json';

interface Session {
  agentKind: string;
  events: JournalEvent[];
}

const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

function tokenTotals(transcripts: string, { byAgent }: CostReport): void {
  const rows = Object.entries(independentCount(transcripts)).map(([agent, independent]) => {
    const waymark = byAgent.find(({ agentKind }) => agentKind === agent)?.tokens.total;
    return { agent, waymark, independent, equal: waymark === independent };
  });
  console.table(rows);
  if (rows.some(({ equal }) => !equal)) process.exitCode = 1;
}

function callCosts(sessions: Session[]): void {
  const calls = sessions.flatMap(({ events }) => costCalls(events, requestsIn(events)));
  const measured = calls.filter(({ estimated }) => !estimated);
  const ratios = measured.map(({ tokens, call }) => estimateTokens(call) / tokens);
  const delegations = measured.filter(({ activity }) => activity === 'delegation');
  console.log(`Measured from usage: ${measured.length} of ${calls.length} calls`);
  console.log(
    `Estimate over measure: median ${median(ratios).toFixed(2)}; within a factor of two for ${ratios.filter((ratio) => ratio >= 0.5 && ratio <= 2).length}`,
  );
  console.log(
    `A delegation's median cost: ${median(delegations.map(({ tokens }) => tokens))} tokens, of ${delegations.length}`,
  );
}

/** Replays each session in the order that it ran, sub-agents included. Each key is one note, as if none lost its place to another. */
function adviseRate(sessions: Session[], toolCalls: number): void {
  const keys = sessions.flatMap(({ agentKind, events }) => {
    const tracker = new DelegationTracker(agentKind);
    const said = events.flatMap((event, at) => {
      const live = { ...event, seq: at + 1 };
      tracker.observe(live);
      return advise(live, tracker, 'advise', 0)?.key ?? [];
    });
    return uniq(said);
  });
  const kinds = uniq(keys)
    .sort()
    .map((key) => `${key} ${keys.filter((other) => other === key).length}`);
  console.log(
    `advise: ${keys.length} notes in ${toolCalls} calls, ${((100 * keys.length) / toolCalls).toFixed(2)} per 100 (${kinds.join(', ')})`,
  );
}

/** SWE-bench's hidden tests say whether each run was resolved; the inference sees only what the agent ran. */
function inferenceAgainstTests(data: string): void {
  const runs = miniSweRuns(data).map(({ id, label, events }) => {
    const journal = events.map((event, at) => ({ ...prepare(event, event.directory), seq: at + 1 }) as JournalEvent);
    const model = new SessionModel(true);
    for (const event of journal) model.observe(event);
    const digest = digestSession({ agentKind: 'benchmark', agentSessionId: id }, model);
    return { label, inferred: (digest && inferOutcome(digest.ending, false, 0)?.result) ?? 'no sign' };
  });
  console.table(
    [...groupBy(runs, ({ inferred }) => inferred)].map(([inferred, same]) => ({
      inferred,
      runs: same.length,
      resolved: same.filter(({ label }) => label === 'resolved').length,
    })),
  );
}

function proposals({ waymark, configure }: Scratch, minSessions: number): void {
  configure({ workflows: { minSessions } });
  let found: Workflow[] = [];
  for (let before = -1; found.length > before; found = waymark('workflows', '--all')) before = found.length;
  const verdictOf = (id: string) => verdicts.verdicts.find((verdict) => verdict.id === id);
  console.log(
    `\nProposals from ${minSessions} sessions or more: ${sumBy(found, ({ id }) => Number(verdictOf(id)?.keep === true))} of ${found.length} kept`,
  );
  for (const { id, sessions, steps } of found) {
    const verdict = verdictOf(id);
    console.log(
      `  ${id}, ${sessions} sessions, ${verdict ? (verdict.keep ? 'keep' : 'drop') : 'UNREAD'}: ${steps.join(' → ')}`,
    );
  }
}

const [, , data] = process.argv;
if (!data) throw new Error('Usage: npx tsx bench/learning/main.ts DATA_FOLDER');
const transcripts = join(data, 'transcripts');

await inScratchHome((scratch) => {
  const { waymark, home } = scratch;
  waymark('import', ...Object.values(FOLDERS).map((folder) => join(transcripts, folder)));
  waymark('daemon', 'drain');
  const cost = waymark<CostReport>('cost', '--all');
  const { sessions: judged, byOutcome, unknown } = waymark<Insights>('insights', '--all');
  const sessions = new Workspaces(home.workspaces).all().flatMap(({ journal }) =>
    journal.sessions().map((file) => ({
      agentKind: file.agentKind,
      events: [...journal.read(file)].sort((a, b) => a.tsMs - b.tsMs),
    })),
  );

  tokenTotals(transcripts, cost);
  callCosts(sessions);
  console.log('Waste:', cost.waste, 'Stuck:', cost.stuck);
  adviseRate(sessions, cost.toolCalls);
  console.log(`Outcomes of ${judged} sessions:`, { ...byOutcome, unknown });
  inferenceAgainstTests(data);
  for (const minSessions of [3, 2]) proposals(scratch, minSessions);
});
