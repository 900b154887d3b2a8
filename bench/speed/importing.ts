import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from 'shell-quote';
import { promptAt } from './hooks.ts';
import { type Material, transcriptTurn } from './material.ts';
import { percentile, type Row, shell, timed } from './measure.ts';
import type { Stage } from './stage.ts';

const CHECK_EVERY_MS = 500;
const LARGE_TRANSCRIPT_BYTES = 500e6;

const READ_AND_PARSE = `
  const fs = require('fs'), folder = process.argv[1];
  for (const name of fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.jsonl')))
    for (const line of fs.readFileSync(folder + '/' + name, 'utf8').split('\\n')) try { JSON.parse(line); } catch {}`;

/** Both sides are timed as commands, from spawn to exit. A prompt comes twice a second while the models catch up. */
export async function* importing(stage: Stage, material: Material): AsyncGenerator<Row> {
  const { transcripts } = material;
  await stage.warm();
  const baseline = (await timed(() => shell(quote([process.execPath, '-e', READ_AND_PARSE, transcripts])))) / 1000;
  const searchable =
    (await timed(() => stage.cli(['import', transcripts, '--workspace', stage.directory, '--json']))) / 1000;
  yield { what: 'Import until searchable, against parsing the files', ours: searchable, baseline, unit: 's' };

  let isBusy = true;
  const draining = timed(() => stage.drain()).finally(() => {
    isBusy = false;
  });
  const waits: number[] = [];
  for (let round = 0; isBusy; round++) {
    const { session, text } = promptAt(material, 'busy', round);
    waits.push(await timed(() => stage.client.request('checkTurn', { ...stage.session(session), text })));
    await sleep(CHECK_EVERY_MS);
  }
  yield {
    what: 'Until every vector and fact is made',
    ours: searchable + (await draining) / 1000,
    baseline,
    unit: 's',
  };
  yield { what: 'A prompt meanwhile, 95th percentile', ours: percentile(waits, 0.95), unit: 'ms' };
}

export async function largeTranscript(stage: Stage, { exchanges }: Material): Promise<Row> {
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
