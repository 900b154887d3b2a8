import { isUtf8 } from 'node:buffer';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import { messageOf, UserError } from '../../../base/errors.ts';
import { git } from '../../../base/git.ts';
import { isWithin } from '../../../base/paths.ts';
import type { Capsule } from '../../../protocol/capsule.ts';
import type { Place } from '../../../store/workspaces.ts';
import { redact } from '../../../text/redact.ts';
import type { Ingested } from '../api.ts';
import { capsulesOf, newestEntries } from '../entries.ts';
import { documentCapsules, documentPointer } from './document.ts';
import { storeChanged } from './store.ts';

/** The longest changelogs are about this size. */
const FILE_LIMIT = 2 << 20;
const MOST_FILES = 2000;
/** A file with more is generated, and would drown the project's own memory. */
const MOST_SECTIONS = 2000;
const MARKDOWN = /\.(?:md|markdown|mdx)$/i;
const NOT_THE_PROJECTS = /^(?:\..*|node_modules|vendor|target|dist|venv)$/;

async function* filesUnder(folder: string): AsyncGenerator<string> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory() && !NOT_THE_PROJECTS.test(entry.name)) yield* filesUnder(join(folder, entry.name));
    else if (entry.isFile() && MARKDOWN.test(entry.name)) yield join(folder, entry.name);
  }
}

/** The files named, and the Markdown files in the folders named. */
export async function findDocuments(paths: string[]): Promise<string[]> {
  const files = new Set<string>();
  for (const given of paths) {
    const path = await realpath(given).catch(() => {
      throw new UserError(`There is no file or folder ${given}.`);
    });
    for await (const file of (await stat(path)).isDirectory() ? filesUnder(path) : [path]) {
      if (files.add(file).size > MOST_FILES)
        throw new UserError(`That is over ${MOST_FILES} files. Name a smaller folder.`);
    }
  }
  return [...files];
}

async function readDocument(file: string): Promise<{ text: string; modifiedMs: number }> {
  const stats = await stat(file);
  if (!stats.isFile()) throw new UserError('it is not a regular file');
  if (stats.size > FILE_LIMIT) throw new UserError(`it is larger than ${FILE_LIMIT >> 20} MiB`);
  const bytes = await readFile(file);
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new UserError('it has NUL bytes or is not UTF-8; save it as UTF-8 text');
  const text = new TextDecoder().decode(bytes);
  return { text: redact(text), modifiedMs: Math.floor(stats.mtimeMs) };
}

async function capsulesIn(file: string, path: string, { workspace, root }: Place): Promise<Capsule[]> {
  const { text, modifiedMs } = await readDocument(file);
  // A fresh clone gives every file today's date, which would let an old record supersede last week's decision.
  const committed = Number(
    await git(root, 'log', '-1', '--no-show-signature', '--format=%at', '--', `:(literal)${file}`),
  );
  const project = workspace.manifest.rootCommits[0] ?? workspace.id;
  const capsules: Capsule[] = [];
  for (const capsule of documentCapsules({ project, path, text, tsMs: committed * 1000 || modifiedMs })) {
    if (capsules.push(capsule) > MOST_SECTIONS) throw new UserError(`it has more than ${MOST_SECTIONS} sections`);
    await nextTick();
  }
  return capsules;
}

/** Makes the memory of some Markdown files agree with what they now say, and adds to `counts`. */
export async function ingestDocuments(
  place: Place,
  files: string[],
  counts: Ingested,
  cancelled: AbortSignal,
): Promise<void> {
  const log = place.workspace.capsules;
  const docs = newestEntries(log, log.entries.size, ({ source, foreign }) => source === 'doc' && !foreign);
  const known =
    files.length > 0 ? capsulesOf(log, docs).map(({ id, sourcePointer = '' }) => ({ id, sourcePointer })) : [];
  for (const file of files) {
    if (cancelled.aborted) return;
    const path = redact(isWithin(file, place.root) ? relative(place.root, file).replaceAll(sep, '/') : file);
    const capsules = await capsulesIn(file, path, place).catch((error): undefined => {
      counts.skipped.push({ path, reason: messageOf(error) });
    });
    if (!capsules) continue;
    const kept = new Set(capsules.map(({ id }) => id));
    const gone = known.filter(
      ({ id, sourcePointer }) => sourcePointer.startsWith(documentPointer(path)) && !kept.has(id),
    );
    if (kept.size + gone.length === 0) counts.skipped.push({ path, reason: 'it has no text' });
    await storeChanged(log, capsules, counts);
    log.remove(gone.map(({ id }) => id));
    counts.removed += gone.length;
  }
}
