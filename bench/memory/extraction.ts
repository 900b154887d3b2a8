// Prints 50 real turns beside their capsules and their first lines, for reading; then the recorded verdicts' totals.
// Usage: npx tsx bench/memory/extraction.ts DATA_FOLDER [--show]
import { join } from 'node:path';
import { findTranscripts } from '../../src/agents/transcripts/find.ts';
import { readTranscript } from '../../src/agents/transcripts/read.ts';
import { NotATranscript, Reading } from '../../src/agents/transcripts/reading.ts';
import { hash } from '../../src/base/hash.ts';
import { clip, oneLine } from '../../src/base/text.ts';
import { extractLocally } from '../../src/features/capsules/extract/local.ts';
import type { Extract } from '../../src/protocol/capsule.ts';
import { prepare } from '../../src/session/prepare.ts';
import { toStep } from '../../src/session/step.ts';
import { joinWork, NO_WORK, workOf } from '../../src/session/work.ts';
import { dataFolder, verdictsIn } from './verdicts.ts';

const SAMPLE = 50;

interface Sample {
  id: string;
  isHeldOut: boolean;
  turn: Parameters<typeof extractLocally>[0];
  previousReply: string;
}

async function* turnsOf(path: string, reading: Reading): AsyncGenerator<Sample> {
  let [work, previousReply] = [NO_WORK, ''];
  for await (const raw of readTranscript(path, reading)) {
    const event = prepare(raw, raw.directory);
    if (event.type === 'tool') work = joinWork(work, workOf(toStep({ ...event, seq: 0 })));
    if (event.type !== 'turn') continue;
    const { userText, assistantText } = event;
    const turn = { userText, assistantText, touchedPaths: work.touchedPaths, toolOutcomes: work.outcomes };
    // A third of the sessions were set aside, unread, while the extractor was written.
    const isHeldOut = Number.parseInt(hash(raw.agentSessionId).slice(0, 2), 16) % 3 === 0;
    if (assistantText !== '') yield { id: hash(event.turnKey), isHeldOut, turn, previousReply };
    [work, previousReply] = [NO_WORK, assistantText];
  }
}

function firstLine(text: string): string {
  return oneLine(text.trim().split('\n')[0] ?? '', 280);
}

function printOf({ intent, decision, rationale }: Extract): string {
  return hash(intent, decision, rationale).slice(0, 8);
}

function show({ id, turn, previousReply }: Sample): string {
  const capsule = extractLocally(turn, previousReply);
  return [
    `=== ${id} ${printOf(capsule)}`,
    `PROMPT ${oneLine(clip(turn.userText, 500))}`,
    `REPLY ${oneLine(clip(turn.assistantText, 1000))}`,
    `first lines: ${firstLine(turn.userText)} => ${firstLine(turn.assistantText)}`,
    `capsule [${capsule.category}${capsule.decidedBy ? `, by ${capsule.decidedBy}` : ''}]: ${capsule.intent} => ${capsule.decision}`,
    ...(capsule.rationale ? [`reason: ${capsule.rationale}`] : []),
    ...capsule.nextSteps.map((step) => `next: ${step}`),
  ].join('\n');
}

const all: Sample[] = [];
const reading = new Reading();
for (const { path } of await findTranscripts([join(dataFolder(), 'transcripts', 'claude-code')])) {
  try {
    for await (const sample of turnsOf(path, reading)) all.push(sample);
  } catch (error) {
    if (!(error instanceof NotATranscript)) throw error;
  }
}
const samples = all
  .filter(({ isHeldOut }) => isHeldOut)
  .sort((one, other) => one.id.localeCompare(other.id))
  // The first 100 were read, and the faults that they showed mended, so they no longer test anything.
  .slice(2 * SAMPLE, 3 * SAMPLE);
if (process.argv.includes('--show')) console.log(samples.map(show).join('\n'));

const verdicts = verdictsIn('extraction-verdicts.tsv');
const counted = (column: string, value: string): number => verdicts.filter((row) => row[column] === value).length;
const prints = new Set(samples.map(({ turn, previousReply }) => printOf(extractLocally(turn, previousReply))));
console.log(
  `${verdicts.length} verdicts, ${verdicts.filter((row) => !prints.has(row.capsule ?? '')).length} of them on a capsule that has changed since`,
);
for (const field of ['intent', 'decision']) {
  console.log(`${field} right: capsule ${counted(field, 'y')}, first line ${counted(`firstLine_${field}`, 'y')}`);
}
console.log(`reason right ${counted('reason', 'y')}, wrong ${counted('reason', 'n')}`);

const started = process.cpuUsage();
for (const { turn, previousReply } of all) extractLocally(turn, previousReply);
console.log(
  `${(process.cpuUsage(started).user / 1000 / all.length).toFixed(1)} ms of CPU a turn, over ${all.length} turns`,
);
