import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hash } from '../../base/hash.ts';
import type { Workspace } from '../../store/workspace.ts';

function stamp(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${stats?.size}:${stats?.mtimeMs}`;
}

function logsIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.endsWith('.jsonl')).map((name) => join(folder, name));
}

/** Everything worth showing is in a log. A session's archive is only ever replaced, which touches its folder. */
export function revisionOf(workspaces: Workspace[], all: Workspace[]): string {
  const paths = workspaces.flatMap((workspace) => {
    const journal = workspace.path('journal');
    return [...logsIn(workspace.folder), journal, ...logsIn(journal), ...logsIn(workspace.path('cache'))];
  });
  return hash(paths.map(stamp).join(), all.map(({ id }) => id).join());
}
