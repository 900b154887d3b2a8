import { join } from 'node:path';
import { findTranscripts } from '../../src/agents/transcripts/find.ts';
import { readTranscript } from '../../src/agents/transcripts/read.ts';
import { ImportState, NotATranscript } from '../../src/agents/transcripts/reading.ts';
import { readText } from '../../src/base/files.ts';
import { clip, truncate } from '../../src/base/text.ts';
import type { AgentEventOf } from '../../src/protocol/events.ts';

export type Turn = AgentEventOf<'turn'>;
export type Exchange = Pick<Turn, 'userText' | 'assistantText' | 'touchedPaths'>;

/** One passage, which keeps the first embedding of 10,000 capsules to a few minutes. */
const POST_LENGTH = 480;
const TURN_TEXT_LENGTH = 8000;

/** The last revision of each turn of the Claude Code sessions, in time order. */
export async function claudeTurns(data: string): Promise<Turn[]> {
  const turns = new Map<string, Turn>();
  const reading = new ImportState();
  for (const { path } of findTranscripts([join(data, 'transcripts', 'claude-code')])) {
    try {
      for await (const event of readTranscript(path, reading)) {
        if (event.type === 'turn') turns.set(`${event.agentSessionId} ${event.turnKey}`, event);
      }
    } catch (error) {
      if (!(error instanceof NotATranscript)) throw error;
    }
  }
  return [...turns.values()].sort((a, b) => a.tsMs - b.tsMs);
}

/** The last field of each record of a CSV file, which in these files is a developer's post. */
function posts(path: string): string[] {
  const fields = [...readText(path).matchAll(/(?:"([^"]*(?:""[^"]*)*)"|([^,\r\n]*))(,|\r?\n|$)/g)];
  return fields
    .filter(([, , , end]) => end !== ',')
    .map(([, quoted, plain = '']) => truncate((quoted?.replaceAll('""', '"') ?? plain).trim(), POST_LENGTH))
    .filter(Boolean)
    .slice(1);
}

/** Over 10,000 exchanges of real text: the Claude Code turns, then each GitHub or Stack Overflow post with the next. */
export async function realExchanges(data: string): Promise<Exchange[]> {
  const files = ['github-incivility/annotated_comment_level.csv', 'senti4sd/train.csv', 'senti4sd/test.csv'];
  const texts = files.flatMap((file) => posts(join(data, 'emotion', file)));
  return [
    ...(await claudeTurns(data)).map(({ userText, assistantText }) => ({
      userText: clip(userText, TURN_TEXT_LENGTH),
      assistantText: clip(assistantText, TURN_TEXT_LENGTH),
    })),
    ...texts.slice(1).map((assistantText, index) => ({ userText: texts[index] as string, assistantText })),
  ];
}
