import { join } from 'node:path';
import { readText } from '../../src/base/files.ts';
import { hash } from '../../src/base/hash.ts';
import { packagePath } from '../../src/base/package-path.ts';
import { ownWords } from '../../src/text/own-words.ts';

/** A developer's message. A label is undefined where it is unsure or was not given. */
export interface Message {
  words: string;
  pushback: boolean | undefined;
  /** A GoEmotions label. */
  emotion?: string;
}

export interface Prompt extends Message {
  repository: string;
  frustrated?: boolean;
}

interface PromptRow {
  repository: string;
  text: string;
  pushback?: boolean | null;
  frustrated?: boolean | null;
}

/** A fork shares its prompts' authors and subjects, so it is held out with its origin. */
const FORKS: Record<string, string> = { 'shaneholloman/entire-cli': 'entireio/cli' };

export function dataFolder(): string {
  const folder = process.argv[2];
  if (folder) return folder;
  console.error('Give the data folder as an argument. docs/models.md says what it holds.');
  process.exit(2);
}

export function linesOf(path: string): string[] {
  return readText(path).split(/\r?\n/).filter(Boolean);
}

const ownLines = (name: string): string[] => linesOf(packagePath('models', 'training', name));
const sure = (label: string | undefined): string | undefined => (label === 'unsure' ? undefined : label);

function promptRows(folder: string, name: string): PromptRow[] {
  const rows: PromptRow[] = linesOf(join(folder, 'prompts', name)).map((line) => JSON.parse(line));
  return rows.map((row) => ({ ...row, repository: FORKS[row.repository] ?? row.repository }));
}

/** The prompts that come with labels. The published figures are measured on these. */
export function scoredPrompts(folder: string): Prompt[] {
  return promptRows(folder, 'labelled.jsonl').map(({ repository, text, pushback, frustrated }) => ({
    repository,
    words: ownWords(text),
    pushback: pushback ?? undefined,
    frustrated: frustrated ?? undefined,
  }));
}

/** The other prompts, with this project's labels, which are keyed by a hash of the text. */
export function extraPrompts(folder: string): Prompt[] {
  const rows = ownLines('prompt-labels.tsv').map((line) => line.split('\t'));
  const labels = new Map(rows.map(([key, ...values]) => [key, values.map(sure)]));
  return promptRows(folder, 'unlabelled.jsonl').map(({ repository, text }) => {
    const [pushback, emotion] = labels.get(hash(text)) ?? [];
    return { repository, words: ownWords(text), pushback: pushback ? pushback === 'yes' : undefined, emotion };
  });
}

export function writtenExamples(): Message[] {
  const read = (name: string, pushback: boolean): Message[] => {
    let emotion: string | undefined;
    return ownLines(name).flatMap((line) => {
      if (line.startsWith('[')) emotion = sure(line.slice(1, -1));
      return /^[#[]/.test(line) ? [] : { words: line, pushback, emotion };
    });
  };
  return [...read('examples-pushback.txt', true), ...read('examples-other.txt', false)];
}
