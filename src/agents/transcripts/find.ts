import { existsSync, readdirSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { isStorageTree } from '../opencode/storage-tree.ts';
import { FORMATS } from './formats.ts';

const CANDIDATE = /\.(?:jsonl(?:\.zst)?|ndjson|json|db|sqlite3?)$/i;
/** Claude Code keeps one beside each sub-agent's transcript. */
const SIDECAR = /\.meta\.json$/;
const NOT_HISTORY = new Set(['node_modules', '.git', 'tool-results']);

/** A file that may be a transcript, or an OpenCode storage tree. */
export interface Source {
  path: string;
  bytes: number;
}

/** A sub-agent is filed where its parent was, and shared history belongs to the oldest file that has it. */
function readingOrder([a, aFile]: [string, Stats], [b, bFile]: [string, Stats]): number {
  const isSubagent = (path: string): number => Number(basename(path).startsWith('agent-'));
  return isSubagent(a) - isSubagent(b) || aFile.birthtimeMs - bFile.birthtimeMs || a.localeCompare(b);
}

function* walk(folder: string): Generator<Source> {
  let children: ReturnType<typeof listing>;
  try {
    children = listing(folder);
  } catch {
    // Reading it fails in turn, and is reported with the other sources that could not be read.
    return yield { path: folder, bytes: 0 };
  }
  if (isStorageTree(folder)) return yield { path: folder, bytes: 0 };
  for (const [path, file] of children.files.sort(readingOrder)) yield { path, bytes: file.size };
  for (const child of children.folders.sort()) yield* walk(child);
}

/** Links to folders are not followed, so a walk always ends. */
function listing(folder: string): { files: [string, Stats][]; folders: string[] } {
  const children = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !NOT_HISTORY.has(name));
  const files = children
    .filter(({ name }) => CANDIDATE.test(name) && !SIDECAR.test(name))
    .map(({ name }) => join(folder, name))
    .flatMap((path): [string, Stats][] => (existsSync(path) ? [[path, statSync(path)]] : []))
    .filter(([, file]) => file.isFile());
  return { files, folders: children.filter((child) => child.isDirectory()).map(({ name }) => join(folder, name)) };
}

/** The given files, and those in the given folders that may be transcripts, in the order to read them. */
export function findTranscripts(paths: string[]): Source[] {
  const sources = paths.flatMap((given) => {
    const path = resolve(given);
    if (!existsSync(path)) throw new UserError(`${given} does not exist. Give a transcript, or a folder of them.`);
    const file = statSync(path);
    return file.isDirectory() ? [...walk(path)] : [{ path, bytes: file.size }];
  });
  return [...new Map(sources.map((source) => [source.path, source])).values()];
}

/** Where this user's agents have history. */
export function findHistory(env: NodeJS.ProcessEnv = process.env): string[] {
  return FORMATS.flatMap((format) => format.history(env.HOME || homedir(), env)).filter((path) => existsSync(path));
}
