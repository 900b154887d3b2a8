import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../src/base/files.ts';
import { packagePath } from '../../src/base/package-path.ts';
import { readRows } from '../guard/datasets.ts';
import { type Exchange, realExchanges } from '../recall/real-turns.ts';

/** The text that the benchmarks work on. */
export interface Material {
  exchanges: Exchange[];
  prompts: string[];
  /** A folder of Claude Code transcripts. */
  transcripts: string;
}

const TURNS_PER_SESSION = 10;

/** One turn of a Claude Code transcript, in which the agent reads a file. */
export function transcriptTurn(
  sessionId: string,
  n: number,
  { userText, assistantText }: Exchange,
  file: string,
): string {
  const id = `${sessionId}-${n}`;
  const assistant = (block: object): object => ({
    type: 'assistant',
    message: { id: `${id}-${'text' in block}`, content: [block] },
  });
  const entries = [
    { type: 'user', message: { role: 'user', content: userText } },
    assistant({ type: 'tool_use', id, name: 'Read', input: { file_path: `/bench/project/${n}.md` } }),
    { type: 'user', message: { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: file }] } },
    assistant({ type: 'text', text: assistantText }),
  ];
  const stamp = (at: number): object => ({
    sessionId,
    cwd: '/bench/project',
    uuid: `${id}-${at}`,
    timestamp: new Date(Date.UTC(2025, 0, 1, 0, n, at)),
  });
  return entries.map((entry, at) => `${JSON.stringify({ ...entry, ...stamp(at) })}\n`).join('');
}

/** Waymark's own manual, cut into exchanges, for a run without the evaluation data. */
function ownMaterial(folder: string): Material {
  const pages = readdirSync(packagePath('docs')).filter((name) => name.endsWith('.md'));
  const manual = pages.map((name) => readText(packagePath('docs', name))).join('\n\n');
  const paragraphs = manual.split('\n\n').filter((paragraph) => /^[A-Z`]\w/.test(paragraph));
  const exchanges = paragraphs
    .slice(1)
    .map((assistantText, at) => ({ userText: paragraphs[at]?.split('. ')[0] ?? '', assistantText }));
  mkdirSync(folder, { recursive: true });
  for (const [n, exchange] of exchanges.entries()) {
    const session = `session-${Math.floor(n / TURNS_PER_SESSION)}`;
    writeFileSync(join(folder, `${session}.jsonl`), transcriptTurn(session, n, exchange, manual), { flag: 'a' });
  }
  return { exchanges, prompts: exchanges.map(({ userText }) => userText), transcripts: folder };
}

export async function loadMaterial(data: string | undefined, scratch: string): Promise<Material> {
  if (!data) return ownMaterial(join(scratch, 'transcripts'));
  const exchanges = await realExchanges(data);
  // A prompt that is itself in memory would be recalled every time, which few are in real use.
  const remembered = new Set(exchanges.map(({ userText }) => userText));
  const rows = readRows<{ text: string }>(join(data, 'prompts', 'labelled.jsonl'));
  const prompts = rows.map(({ text }) => text).filter((text) => !remembered.has(text));
  return { exchanges, prompts, transcripts: join(data, 'transcripts', 'claude-code') };
}
