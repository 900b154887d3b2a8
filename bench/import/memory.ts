/** Reads a large transcript, made by repeating real ones, and prints peak memory. Usage: npx tsx bench/import/memory.ts DATA_FOLDER */
import { appendFileSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findTranscripts } from '../../src/agents/transcripts/find.ts';
import { readTranscript } from '../../src/agents/transcripts/read.ts';
import { ImportState } from '../../src/agents/transcripts/reading.ts';
import { readText } from '../../src/base/files.ts';

const MB = 2 ** 20;
const SIZE_MB = 500;
/** Memory is reported at each of these shares of the file, to show that it levels off. */
const SAMPLES = 5;

const [data] = process.argv.slice(2);
if (!data) throw new Error('Give the data folder: npx tsx bench/import/memory.ts DATA_FOLDER');
const sources = findTranscripts([join(data, 'transcripts', 'claude-code')]);
const folder = mkdtempSync(join(tmpdir(), 'waymark-bench-'));
const path = join(folder, 'large.jsonl');
try {
  for (let copy = 0; copy === 0 || statSync(path).size < SIZE_MB * MB; copy++) {
    for (const source of sources) {
      const oneSession = readText(source.path).replace(/"sessionId": ?"[^"]*"/g, '"sessionId":"large"');
      appendFileSync(path, `${oneSession.replace(/"(?:uuid|promptId|id|tool_use_id)": ?"/g, `$&${copy}-`)}\n`);
    }
  }
  const reading = new ImportState();
  const { size } = statSync(path);
  let turns = 0;
  let samples = 0;
  for await (const { type } of readTranscript(path, reading)) {
    if (type === 'turn') turns++;
    if (reading.bytesRead < ((samples + 1) * size) / SAMPLES) continue;
    samples++;
    const peak = Math.round(process.resourceUsage().maxRSS / 1024);
    console.log(`${Math.round(reading.bytesRead / MB)} MB read, ${turns} turns, peak memory ${peak} MB`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
