// Writes the passages of real sessions and commits as JSON lines, for labelling and for training.
// Usage: tsx models/training/passages.ts OUT NAME=SESSIONS_FOLDER[,GIT_FOLDER]...
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { findTranscripts } from '../../src/agents/transcripts/find.ts';
import { readTranscript } from '../../src/agents/transcripts/read.ts';
import { ImportState, NotATranscript } from '../../src/agents/transcripts/reading.ts';
import { hash } from '../../src/base/hash.ts';
import type { AgentEvent } from '../../src/protocol/events.ts';
import { ownWords } from '../../src/text/own-words.ts';
import { passagesOf, type Voice } from '../../src/text/passages.ts';

const COMMITS = 400;
const MEMORY_FILE = /\/memory\/[^/]+\.md$|(?:^|\/)(?:CLAUDE|AGENTS)\.md$/;

function textOf(event: AgentEvent): [Voice, string] | undefined {
  if (event.type === 'prompt') return ['user', ownWords(event.text)];
  if (event.type === 'stop') return ['agent', event.assistantText];
  const isMemory = event.type === 'tool' && MEMORY_FILE.test(event.call.path ?? '');
  return isMemory ? ['record', event.call.newText ?? ''] : undefined;
}

const [out = '', ...sources] = process.argv.slice(2);
const lines: string[] = [];
for (const source of sources) {
  const [project, sessions = '', git] = source.split(/[=,]/);
  const add = (session: string, tsMs: number, voice: Voice, text: string): void => {
    const passages = passagesOf(text, voice).map((passage) => ({ id: hash(voice, passage.text), ...passage }));
    lines.push(JSON.stringify({ project, session, tsMs, voice, passages }));
  };
  const reading = new ImportState({ fallbackDirectory: '/unknown' });
  for (const { path } of findTranscripts([sessions])) {
    try {
      for await (const event of readTranscript(path, reading)) {
        const said = textOf(event);
        if (said) add(event.agentSessionId, event.tsMs, ...said);
      }
    } catch (error) {
      if (!(error instanceof NotATranscript)) throw error;
    }
  }
  const options = ['log', '-z', '--no-merges', `-${COMMITS}`, '--format=%ct %B'];
  const log = git ? execFileSync('git', ['-C', git, ...options], { encoding: 'utf8', maxBuffer: 1 << 28 }) : '';
  // Commits are held out in lots, as sessions are.
  for (const commit of log.split('\0').filter(Boolean))
    add(
      `commits-${hash(commit)[0]}`,
      1000 * Number.parseInt(commit, 10),
      'record',
      commit.slice(commit.indexOf(' ') + 1),
    );
}
writeFileSync(out, `${lines.join('\n')}\n`);
