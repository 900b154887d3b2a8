import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { claudeFormat } from '../../../agents/claude/transcript.ts';
import { children } from '../../../agents/transcripts/folders.ts';
import { replaceFile } from '../../../base/files.ts';
import { hash } from '../../../base/hash.ts';
import { readCache } from '../../../store/cache.ts';
import type { Place } from '../../../store/workspaces.ts';
import { capsulesOf, newestEntries } from '../entries.ts';
import { documentPointer } from './document.ts';
import { ingestDocuments } from './ingest.ts';
import { nothingIngested } from './store.ts';

/** Far more than an agent keeps for one project. */
const MOST_FILES = 200;

/** Makes capsules of the notes that Claude Code keeps for itself on a project, so that the other agents have them too. */
export async function syncMemoryFiles(
  place: Place,
  isKeptOut: (path: string, tsMs: number) => boolean,
  stopping: AbortSignal,
): Promise<void> {
  const { workspace, root } = place;
  const folders = claudeFormat
    .history(homedir(), process.env)
    .map((projects) => join(projects, root.replace(/[^A-Za-z\d]/g, '-'), 'memory'));
  const files = folders
    .flatMap(children)
    .filter((path) => path.endsWith('.md'))
    .slice(0, MOST_FILES)
    .map((path) => ({ path, tsMs: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }));
  const cursorPath = workspace.path('cache', `memory-${hash(root)}.json`);
  const mark = hash(JSON.stringify(files));
  if (mark === (readCache<string>(cursorPath) ?? hash('[]'))) return;
  const open = files.filter(({ path, tsMs }) => !isKeptOut(path, tsMs)).map(({ path }) => path);
  await ingestDocuments(place, open, nothingIngested(), stopping);
  const log = workspace.capsules;
  const isDeleted = (pointer: string): boolean =>
    folders.some((folder) => pointer.includes(folder)) &&
    !files.some(({ path }) => pointer.startsWith(documentPointer(path)));
  const documents = capsulesOf(
    log,
    newestEntries(log, log.entries.size, ({ source }) => source === 'doc'),
  );
  log.remove(documents.flatMap(({ id, sourcePointer = '' }) => (isDeleted(sourcePointer) ? id : [])));
  if (!stopping.aborted) replaceFile(cursorPath, JSON.stringify(mark));
}
