import { join } from 'node:path';
import { packagePath } from '../../src/base/package-path.ts';
import { oneLine } from '../../src/base/text.ts';
import type { CapsuleView } from '../../src/protocol/capsule.ts';
import type { Verdict } from '../../src/protocol/verdict.ts';
import { quote } from '../../src/text/note-text.ts';
import { readRows } from '../guard/datasets.ts';
import { claudeTurns, type Turn } from './real-turns.ts';
import { percent, scoreQueries } from './retrieval.ts';
import type { ScratchDaemon } from './scratch-daemon.ts';

interface Row {
  question: string;
  kind: string;
  gold: string[];
}

/** A model's reading of whether the note on a prompt, which quoted another turn, bore on it. */
interface NoteVerdict {
  prompt: string;
  recalled: string;
  bears: boolean;
}

/** Enough of a quoted decision to tell whose it is. */
const TELLING_LENGTH = 80;

const uuidOf = ({ sourcePointer }: { sourcePointer?: string }): string => sourcePointer?.split('#turn=')[1] ?? '';
const recalledNote = ({ note, causes }: Verdict): string => (causes.includes('rediscovery') ? (note ?? '') : '');
const quotes = (note: string, { decision }: CapsuleView): boolean =>
  decision !== '' && note.includes(quote(decision, TELLING_LENGTH).slice(0, -2));

/** Plays the turns as they happened, each project in its own folder, and returns those that got a note. */
async function replay(daemon: ScratchDaemon, turns: Turn[]): Promise<Map<Turn, string>> {
  const notes = new Map<Turn, string>();
  for (const turn of turns) {
    const params = { ...turn, directory: daemon.folder(turn.directory), sourceTsMs: turn.tsMs };
    const note = recalledNote(await daemon.client.request('checkTurn', { ...params, text: turn.userText }));
    if (note) notes.set(turn, note);
    await daemon.client.request('recordTurn', params);
    await daemon.drain();
  }
  return notes;
}

function reportNotes(notes: Map<Turn, string>, prompts: number, capsules: CapsuleView[]): void {
  const verdicts = readRows<NoteVerdict>(packagePath('bench', 'recall', 'note-verdicts.jsonl'));
  let bearing = 0;
  for (const [turn, note] of notes) {
    const ids = { prompt: uuidOf(turn), recalled: uuidOf(capsules.find((capsule) => quotes(note, capsule)) ?? {}) };
    const verdict = verdicts.find(({ prompt, recalled }) => prompt === ids.prompt && recalled === ids.recalled);
    if (verdict?.bears) bearing++;
    if (!verdict) console.log(`\nNot yet labelled: ${JSON.stringify(ids)}\n> ${oneLine(turn.userText, 400)}\n${note}`);
  }
  console.log(`\nReplay: notes on ${notes.size} of ${prompts} prompts (${percent(notes.size, prompts)}%).`);
  console.log(`${bearing} of them (${percent(bearing, notes.size)}%) are model-labelled as bearing on the prompt.`);
}

/** Asks each question as the first prompt of a new session in its project. */
async function askFirst(daemon: ScratchDaemon, rows: Row[], turns: Turn[], capsules: CapsuleView[]): Promise<void> {
  let noted = 0;
  let right = 0;
  for (const [index, { question, gold }] of rows.entries()) {
    const directory = daemon.folder(turns.find((turn) => gold.includes(uuidOf(turn)))?.directory ?? '');
    const session = { directory, agentKind: 'claude', agentSessionId: `question-${index}` };
    const note = recalledNote(await daemon.client.request('checkTurn', { ...session, text: question }));
    if (note) noted++;
    if (capsules.some((capsule) => gold.includes(uuidOf(capsule)) && quotes(note, capsule))) right++;
  }
  console.log(`First prompts: of ${rows.length} why and fix questions, ${noted} got a note,`);
  console.log(`and ${right} (${percent(right, rows.length)}%) a note with a gold turn.`);
}

/** Unasked recall and `query` on the Claude Code sessions. */
export async function coding(daemon: ScratchDaemon, data: string): Promise<void> {
  const turns = await claudeTurns(data);
  const rows = readRows<Row>(join(data, 'retrieval', 'coding-questions.jsonl'));
  const notes = await replay(daemon, turns);
  const capsules = await daemon.client.request('list', { all: true, source: 'turn', limit: 500 });
  reportNotes(notes, turns.length, capsules);
  await askFirst(
    daemon,
    rows.filter(({ kind }) => kind === 'why' || kind === 'fix'),
    turns,
    capsules,
  );
  const questions = rows.map(({ question, gold }) => ({ text: question, gold, scope: { all: true } }));
  await scoreQueries(daemon.client, 'Coding questions, by turn', questions, uuidOf);
}
