// Writes the user's own words of real prompts as JSON lines, for training.
// Usage: tsx models/training/prompts.ts OUT SOURCE...   A source is a folder of sessions, or JSON lines with a `text`.
import { writeFileSync } from 'node:fs';
import { findTranscripts } from '../../src/agents/transcripts/find.ts';
import { readTranscript } from '../../src/agents/transcripts/read.ts';
import { ImportState, NotATranscript } from '../../src/agents/transcripts/reading.ts';
import { readText } from '../../src/base/files.ts';
import { hash } from '../../src/base/hash.ts';
import { ownWords } from '../../src/text/own-words.ts';

const [out = '', ...sources] = process.argv.slice(2);
const lines: string[] = [];

function add(text: string, session: string, tsMs?: number): void {
  lines.push(JSON.stringify({ id: hash(text), session, tsMs, words: ownWords(text) }));
}

async function addSessions(folder: string): Promise<void> {
  const reading = new ImportState({ fallbackDirectory: '/unknown' });
  for (const { path } of findTranscripts([folder])) {
    try {
      for await (const event of readTranscript(path, reading))
        if (event.type === 'prompt') add(event.text, event.agentSessionId, event.tsMs);
    } catch (error) {
      if (!(error instanceof NotATranscript)) throw error;
    }
  }
}

for (const source of sources) {
  if (!source.endsWith('.jsonl')) await addSessions(source);
  else {
    const rows = readText(source).trim().split('\n');
    for (const { text, session } of rows.map((row) => JSON.parse(row))) add(text, session);
  }
}
writeFileSync(out, `${lines.join('\n')}\n`);
