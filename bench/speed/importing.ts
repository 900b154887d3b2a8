import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from 'shell-quote';
import { passagesOf } from '../../src/store/index/passages.ts';
import { Workspaces } from '../../src/store/workspaces.ts';
import { type Material, transcriptTurn } from './material.ts';
import { median, percentile, type Row, shell, timed } from './measure.ts';
import { bareEncoder } from './plain-design.ts';
import { checker } from './prompt-path.ts';
import { onStage, type Stage } from './stage.ts';

const REPEATS = 3;
const CHECK_EVERY_MS = 50;
const IDLE_CHECKS = 300;
const LARGE_TRANSCRIPT_BYTES = 500e6;

const READ_AND_PARSE = `
  const fs = require('fs'), folder = process.argv[1];
  for (const name of fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.jsonl')))
    for (const line of fs.readFileSync(folder + '/' + name, 'utf8').split('\\n')) try { JSON.parse(line); } catch {}`;

function importFiles(stage: Stage, folder: string): Promise<void> {
  return stage.cli(['import', folder, '--workspace', stage.directory, '--json']);
}

/** Both sides are timed as commands, from spawn to exit. */
async function untilKeywords({ transcripts }: Material): Promise<Row> {
  const [ours, baseline]: [number[], number[]] = [[], []];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    baseline.push(await timed(() => shell(quote([process.execPath, '-e', READ_AND_PARSE, transcripts]))));
    await onStage(async (stage) => {
      await stage.warm();
      ours.push(await timed(() => importFiles(stage, transcripts)));
    });
  }
  const what = 'Import until keyword-searchable against reading and parsing the files';
  return { what, ours: median(ours) / 1000, baseline: median(baseline) / 1000, unit: 's', target: { atMost: 8 } };
}

async function importAll(stage: Stage, { transcripts }: Material): Promise<void> {
  await importFiles(stage, transcripts);
  await stage.drain();
}

async function untilEmbedded(stage: Stage, material: Material): Promise<Row> {
  await stage.warm();
  const ours = await timed(() => importAll(stage, material));
  await stage.stop();
  const logs = new Workspaces(stage.home.workspaces).all().map(({ capsules }) => capsules);
  const passages = logs.flatMap((log) =>
    [...log.entries.keys()].flatMap((id) => log.get(id) ?? []).flatMap(passagesOf),
  );
  const encoder = await bareEncoder();
  const baseline = await timed(async () => {
    for (const { text } of passages) await encoder.embed(text);
  });
  const what = 'Import until embedded against the bare encoder on the same passages';
  return { what, ours: ours / 1000, baseline: baseline / 1000, unit: 's', target: { atMost: 1.3 } };
}

async function checksDuringImport(stage: Stage, material: Material): Promise<Row> {
  async function p95(name: string, goesOn: (round: number) => boolean): Promise<number> {
    const check = checker(stage, material, name);
    const times: number[] = [];
    for (let round = 0; goesOn(round); round++) {
      times.push(await timed(() => check(round % IDLE_CHECKS)));
      await sleep(CHECK_EVERY_MS);
    }
    return percentile(times, 0.95);
  }
  await stage.warm();
  let isImporting = true;
  const importing = importAll(stage, material).finally(() => {
    isImporting = false;
  });
  const [ours] = await Promise.all([p95('busy', () => isImporting), importing]);
  const baseline = await p95('idle', (round) => round < IDLE_CHECKS);
  return { what: '`checkTurn` p95 during an import against idle', ours, baseline, unit: 'ms', target: { atMost: 3 } };
}

async function largeTranscript(stage: Stage, { exchanges }: Material): Promise<Row> {
  const path = join(stage.root, 'large.jsonl');
  const file = exchanges
    .map(({ assistantText }) => assistantText)
    .join('\n')
    .slice(0, 100_000);
  for (let n = 0; n === 0 || statSync(path).size < LARGE_TRANSCRIPT_BYTES; n++) {
    appendFileSync(
      path,
      transcriptTurn('large', n, exchanges[n % exchanges.length] ?? { userText: '', assistantText: '' }, file),
    );
  }
  await stage.warm();
  let peak = 0;
  const watch = setInterval(async () => {
    const now = await stage.megabytes();
    peak = Math.max(peak, now);
  }, 500);
  // The cap on the command's heap fails the run if it holds on to the transcript.
  await stage
    .cli(['import', path, '--json'], { NODE_OPTIONS: '--max-old-space-size=128' })
    .finally(() => clearInterval(watch));
  return { what: 'Peak memory of the daemon and its children importing a 500 MB transcript', ours: peak, unit: 'MB' };
}

export async function* importing(material: Material): AsyncGenerator<Row> {
  yield untilKeywords(material);
  for (const measure of [untilEmbedded, checksDuringImport, largeTranscript])
    yield onStage((stage) => measure(stage, material));
}
