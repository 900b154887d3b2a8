import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile } from '../../base/files.ts';
import { git } from '../../base/git.ts';
import { hash } from '../../base/hash.ts';
import { readCache } from '../../store/cache.ts';
import { readHead } from '../../store/checkout.ts';
import { perWorkspace, type Workspace } from '../../store/workspace.ts';
import { findSymbols, isPath } from '../../text/symbols.ts';
import { isRewritten } from './instructions.ts';
import type { Statement } from './statements.ts';

const COMMITS_SEARCHED = 5000;
/** The work that a remark reports is committed within this time. What that commit deletes, the remark knew to be gone. */
const SAME_WORK_MS = 3_600_000;
/** A larger file is data or generated. */
const LARGEST_FILE = 512 << 10;
/** In a larger checkout no name is called gone. */
const MOST_FILES = 20_000;
const IDENTIFIER = /^[A-Za-z_]\w*(?:[a-z][A-Z]|_[A-Za-z])\w*$/;

let latest: { key: string; deleted: Promise<Map<string, number>> } | undefined;

/** Every path that any branch has had, with the time of its deletion, which is infinite if there was none. */
async function deletions(root: string): Promise<Map<string, number>> {
  const options = ['--all', '--reflog', '--no-renames', '--name-status', '--diff-filter=AD', '--format=%ct'];
  const log = await git(root, '-c', 'core.quotePath=false', 'log', `-${COMMITS_SEARCHED}`, ...options);
  const deleted = new Map<string, number>();
  let tsMs = 0;
  for (const [status, path] of (log ?? '').split('\n').map((line) => line.split('\t'))) {
    if (path === undefined) tsMs = Number(status) * 1000 || tsMs;
    else if (!deleted.has(path)) deleted.set(path, status === 'D' ? tsMs : Number.POSITIVE_INFINITY);
  }
  return deleted;
}

/** Those of the paths that the project has now, or still had after some time. */
export async function presentAt(root: string, paths: string[], tsMs: number): Promise<string[]> {
  const missing = new Set(paths.filter((path) => !existsSync(join(root, path))));
  const { headSha } = missing.size > 0 ? readHead(root) : {};
  if (headSha && latest?.key !== root + headSha) latest = { key: root + headSha, deleted: deletions(root) };
  const deleted = headSha ? await latest?.deleted : undefined;
  return paths.filter((path) => !missing.has(path) || (deleted?.get(path) ?? 0) > tsMs + SAME_WORK_MS);
}

/** The project's own identifiers that a statement rests on. A trap or a reversal names what was taken out. */
function namesIn({ text, kind, reversal, source }: Statement): string[] {
  if (kind === 'trap' || reversal >= 0.4 || !source.touched.some((path) => source.known.includes(path))) return [];
  const names = findSymbols(text).filter((symbol) => !isPath(symbol) && text.includes(`\`${symbol}`));
  return names.flatMap((name) => name.split(/\.|::/).filter((part) => IDENTIFIER.test(part)));
}

/** Which names were last looked for, and the hashes of those that no file held. */
interface Search {
  key: string;
  missing: string[];
}

const pathOf = (workspace: Workspace): string => workspace.path('cache', 'missing-names.json');
const searches = perWorkspace((workspace) => ({ last: readCache<Search>(pathOf(workspace)) }));

/** Looks for the statements' identifiers in the checkout, unless neither they nor its commit have changed. */
export async function searchNames(workspace: Workspace, root: string, statements: Statement[]): Promise<void> {
  const pending = new Set(statements.flatMap(namesIn));
  const key = hash(root, readHead(root).headSha, ...[...pending].sort());
  if (pending.size === 0 || searches(workspace).last?.key === key) return;
  const files = (await git(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard'))?.split('\0');
  if (!files || files.length > MOST_FILES) return;
  for (const file of files) {
    if (pending.size === 0) break;
    const path = join(root, file);
    const stats = await stat(path).catch(() => undefined);
    const text = stats?.isFile() && stats.size <= LARGEST_FILE ? await readFile(path, 'latin1').catch(() => '') : '';
    for (const word of text.match(/\w{4,}/g) ?? []) pending.delete(word);
  }
  searches(workspace).last = { key, missing: [...pending].map((name) => hash(name)) };
  replaceFile(pathOf(workspace), JSON.stringify(searches(workspace).last));
}

/** Whether a statement's own line, or all the files or all the identifiers that it is about, have left the checkout at `root`. */
export function isGone(workspace: Workspace, root: string, statement: Statement): boolean {
  const { paths, source, file, text } = statement;
  if (file && isRewritten(root, file, text)) return true;
  const named = paths.filter((path) => source.known.includes(path));
  // A user's instruction outlives the files that its turn happened to change.
  const isWork = statement.voice !== 'user' && statement.channel !== 'memory';
  const files = named.length > 0 || !isWork ? named : source.touched.filter((path) => source.known.includes(path));
  if (files.length > 0 && existsSync(root) && !files.some((path) => existsSync(join(root, path)))) return true;
  const { missing = [] } = searches(workspace).last ?? {};
  const names = missing.length > 0 ? namesIn(statement) : [];
  return names.length > 0 && names.every((name) => missing.includes(hash(name)));
}
