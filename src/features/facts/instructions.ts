import { statSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { readText } from '../../base/files.ts';
import { sharedCount, termsOf } from '../../text/terms.ts';

/** The instruction files that each agent reads by itself. Any other agent reads `AGENTS.md`. */
const FILES: Record<string, string[]> = {
  claude: ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'],
  gemini: ['GEMINI.md'],
  copilot: ['AGENTS.md', '.github/copilot-instructions.md'],
};
/** Agents cut off a longer file, or refuse it. */
const LARGEST_FILE = 256 << 10;
/** A paragraph with this share of a fact's words says the same. */
const SAME_SHARE = 0.8;
/** One changed name in a sentence is enough to make it wrong. */
const KEPT_SHARE = 0.95;
/** An instruction file's folder and name in the project, or in a worktree that is kept inside it. */
const IN_PROJECT = /^(?![/~]|\.\.|\w:)(?:(?:\.claude\/|\.)worktrees\/[^/]+\/)?(.*\/)?((?:CLAUDE|AGENTS|GEMINI)[.\w]*)$/;
const IMPORT = /^@(?:\.\/)?([\w][\w./-]*\.md)\s*$/gm;

interface Instructions {
  paragraphs: Set<string>[];
  imports: string[];
}

const read = new LRUCache<string, Instructions>({ max: 32 });

function instructionsIn(path: string): Instructions {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LARGEST_FILE) return { paragraphs: [], imports: [] };
  const key = `${path} ${stats.mtimeMs} ${stats.size}`;
  if (!read.has(key)) {
    const text = readText(path);
    const paragraphs = text.split(/\n\s*(?:\n|(?=[-*] |\d+\. |\|))/).map(termsOf);
    read.set(key, { paragraphs, imports: [...text.matchAll(IMPORT)].map(([, name = '']) => name) });
  }
  return read.get(key) as Instructions;
}

function holds(paragraphs: Set<string>[], text: string, share: number): boolean {
  const terms = termsOf(text);
  return terms.size > 0 && paragraphs.some((paragraph) => sharedCount(terms, paragraph) >= terms.size * share);
}

/** The folder below the project's root that an instruction file speaks for. */
export function folderOf(file = ''): string | undefined {
  const folder = IN_PROJECT.exec(file)?.[1]?.replace(/(?:^|\/)\.claude\/$|\/$/, '');
  return folder || undefined;
}

/** Whether an instruction file of the checkout at `root` has been changed and no longer says some words. */
export function isRewritten(root: string, file: string, text: string): boolean {
  const [, folder = '', name] = IN_PROJECT.exec(file) ?? [];
  const { paragraphs = [] } = name ? instructionsIn(join(root, folder, name)) : {};
  return paragraphs.length > 0 && termsOf(text).size > 0 && !holds(paragraphs, text, KEPT_SHARE);
}

/** Tells whether an agent has some words already, from the instruction files in the checkout at `root`. */
export function loadedBy(agentKind: string, root: string): (text: string) => boolean {
  let paragraphs: Set<string>[] | undefined;
  return (text) => {
    paragraphs ??= (FILES[agentKind] ?? ['AGENTS.md'])
      .map((name) => instructionsIn(join(root, name)))
      .flatMap((file) => [file, ...file.imports.map((name) => instructionsIn(join(root, name)))])
      .flatMap((file) => file.paragraphs);
    return holds(paragraphs, text, SAME_SHARE);
  };
}
