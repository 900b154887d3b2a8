import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../../../base/files.ts';
import { hash } from '../../../base/hash.ts';
import type { Capsule } from '../../../protocol/capsule.ts';
import { readCache } from '../../../store/cache.ts';
import { gitFolders, readHead } from '../../../store/checkout.ts';
import type { Workspace } from '../../../store/workspace.ts';
import { readHistory } from './git-history.ts';
import { nothingIngested, storeChanged } from './store.ts';

/** Unasked, only recent history is read: each commit costs an encoder pass. `ingest --git` goes further back. */
const RECENT_COMMITS = 200;

/** How far a checkout's history has been read. */
interface Cursor {
  headSha?: string;
  tagsChanged: string;
}

function cursorAt(root: string): Cursor {
  const { common } = gitFolders(root);
  const changed = ['refs/tags', 'packed-refs'].map(
    (name) => statSync(join(common, name), { throwIfNoEntry: false })?.mtimeMs,
  );
  return { headSha: readHead(root).headSha, tagsChanged: changed.join() };
}

/** Stores the commits and tags that a checkout has gained. While it has none, git is not even started. */
export async function syncHistory(
  workspace: Workspace,
  root: string,
  isKeptOut: (commit: Capsule) => boolean,
): Promise<void> {
  if (!existsSync(join(root, '.git'))) return;
  const path = workspace.path('cache', `git-${hash(root)}.json`);
  const [before, now] = [readCache<Cursor>(path), cursorAt(root)];
  if (now.headSha && before?.headSha === now.headSha && before.tagsChanged === now.tagsChanged) return;
  const history = await readHistory(root, RECENT_COMMITS, before?.headSha?.match(/^[\da-f]+$/)?.[0]);
  if (!history) return;
  await storeChanged(
    workspace.capsules,
    [...history].filter((commit) => !isKeptOut(commit)),
    nothingIngested(),
  );
  replaceFile(path, JSON.stringify(now));
}
