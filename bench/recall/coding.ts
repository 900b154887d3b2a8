import { join } from 'node:path';
import type { Fact } from '../../src/features/facts/api.ts';
import type { CapsuleView } from '../../src/protocol/capsule.ts';
import type { Verdict } from '../../src/protocol/verdict.ts';
import { readRows } from '../guard/datasets.ts';
import { claudeTurns, type Turn } from './real-turns.ts';
import { percent, scoreQueries } from './retrieval.ts';
import type { ScratchDaemon } from './scratch-daemon.ts';

interface Row {
  question: string;
  kind: string;
  gold: string[];
}

const uuidOf = ({ sourcePointer }: { sourcePointer?: string }): string => sourcePointer?.split('#turn=')[1] ?? '';
const recalledNote = ({ note, causes }: Verdict): string => (causes.includes('rediscovery') ? (note ?? '') : '');
const quotes = (note: string, { id }: CapsuleView, facts: Fact[]): boolean =>
  [id, ...facts.flatMap((fact) => (fact.sources.some(({ capsuleId }) => capsuleId === id) ? fact.id : []))].some(
    (one) => note.includes(one.slice(0, 8)),
  );

/** Asks each question as the first prompt of a new session in its project. */
async function askFirst(daemon: ScratchDaemon, rows: Row[], turns: Turn[], capsules: CapsuleView[]): Promise<void> {
  const facts = await daemon.client.request('facts', { all: true });
  let noted = 0;
  let right = 0;
  for (const [index, { question, gold }] of rows.entries()) {
    const directory = daemon.folder(turns.find((turn) => gold.includes(uuidOf(turn)))?.directory ?? '');
    const session = { directory, agentKind: 'claude', agentSessionId: `question-${index}` };
    const note = recalledNote(await daemon.client.request('checkTurn', { ...session, text: question }));
    if (note) noted++;
    if (capsules.some((capsule) => gold.includes(uuidOf(capsule)) && quotes(note, capsule, facts))) right++;
  }
  console.log(`First prompts: of ${rows.length} why and fix questions, ${noted} got a note,`);
  console.log(`and ${right} (${percent(right, rows.length)}%) a note with a gold turn.`);
}

/** Unasked recall and `query` on the Claude Code sessions. */
export async function coding(daemon: ScratchDaemon, data: string): Promise<void> {
  const turns = await claudeTurns(data);
  const rows = readRows<Row>(join(data, 'retrieval', 'coding-questions.jsonl'));
  for (const turn of turns)
    await daemon.client.request('recordTurn', {
      ...turn,
      directory: daemon.folder(turn.directory),
      sourceTsMs: turn.tsMs,
    });
  await daemon.drain();
  const capsules = await daemon.client.request('list', { all: true, source: 'turn', limit: 500 });
  await askFirst(
    daemon,
    rows.filter(({ kind }) => kind === 'why' || kind === 'fix'),
    turns,
    capsules,
  );
  const questions = rows.map(({ question, gold }) => ({ text: question, gold, scope: { all: true } }));
  await scoreQueries(daemon.client, 'Coding questions, by turn', questions, uuidOf);
}
