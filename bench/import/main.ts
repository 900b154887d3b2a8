/** Reads every file that MANIFEST.tsv lists and compares its counts. Usage: npx tsx bench/import/main.ts DATA_FOLDER */
import { dirname, join } from 'node:path';
import { findTranscripts } from '../../src/agents/transcripts/find.ts';
import { readTranscript } from '../../src/agents/transcripts/read.ts';
import { ImportState, NotATranscript } from '../../src/agents/transcripts/reading.ts';
import { readText } from '../../src/base/files.ts';
import { agentEventSchema } from '../../src/protocol/events.ts';

interface Counts {
  prompts: number;
  calls: number;
}
type Row = Record<string, string | undefined>;

function readManifest(folder: string): Row[] {
  const [names = [], ...rows] = readText(join(folder, 'MANIFEST.tsv'))
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split('\t'));
  return rows.map((cells) => Object.fromEntries(names.map((name, index) => [name, cells[index]])));
}

/** The counts of one source read alone, or why it is skipped. Throws if the daemon would refuse one of its events. */
async function count(path: string, total: ImportState): Promise<Counts | string> {
  const counts = { prompts: 0, calls: 0 };
  const reading = new ImportState();
  try {
    for await (const event of readTranscript(path, reading)) {
      agentEventSchema.parse(event);
      if (event.type === 'turn') counts.prompts++;
      if (event.type === 'tool') counts.calls++;
    }
  } catch (error) {
    if (error instanceof NotATranscript) return error.reason;
    throw error;
  }
  total.count('any', reading.passedOver);
  return counts;
}

const [data] = process.argv.slice(2);
if (!data) throw new Error('Give the data folder: npx tsx bench/import/main.ts DATA_FOLDER');
const folder = join(data, 'transcripts');
const total = new ImportState();
const results = new Map<string, Counts | string>();
for (const { path } of findTranscripts([folder])) results.set(path, await count(path, total));

/** A file of an OpenCode storage tree is read with its tree. */
function resultFor(path: string): Counts | string {
  return results.get(path) ?? (dirname(path) === path ? 'never reached' : resultFor(dirname(path)));
}

const groups: Record<string, Record<string, number>> = {};
for (const { file = '', human_prompts: prompts, tool_calls: calls } of readManifest(folder)) {
  const result = resultFor(join(folder, file));
  const name = file.split('/')[0] ?? '';
  groups[name] ??= { files: 0, skipped: 0, prompts: 0, turns: 0, 'listed calls': 0, calls: 0 };
  const group = groups[name];
  const add = (column: string, amount: number): void => {
    group[column] = (group[column] ?? 0) + amount;
  };
  add('files', 1);
  if (typeof result === 'string') {
    add('skipped', 1);
    console.log(`skipped ${file}: ${result}`);
    if (prompts || result === 'never reached') process.exitCode = 1;
  } else if (prompts) {
    add('prompts', Number(prompts));
    add('turns', result.prompts);
    add('listed calls', Number(calls));
    add('calls', result.calls);
    if (result.prompts !== Number(prompts) || result.calls !== Number(calls)) {
      console.log(`differs ${file}: ${result.prompts} of ${prompts} prompts, ${result.calls} of ${calls} calls`);
    }
  }
}
console.table(groups);
console.log(total.passedOver);
