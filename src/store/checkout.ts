import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';

export interface Head {
  branch?: string;
  headSha?: string;
}

function firstLine(path: string): string | undefined {
  return statSync(path, { throwIfNoEntry: false })?.isFile()
    ? readFileSync(path, 'utf8').split('\n')[0]?.trim()
    : undefined;
}

/** A checkout's own git folder, and the one it shares with its repository's other worktrees. */
export function gitFolders(root: string): { own: string; common: string } {
  const dotGit = join(root, '.git');
  const own = resolve(root, firstLine(dotGit)?.replace('gitdir: ', '') ?? dotGit);
  return { own, common: resolve(own, firstLine(join(own, 'commondir')) ?? '.') };
}

/** Read from git's files, because starting git would cost several times as much as recording a turn. */
export function readHead(root: string): Head {
  const { own, common } = gitFolders(root);
  const head = firstLine(join(own, 'HEAD'));
  if (!head?.startsWith('ref: ')) return { headSha: head };
  const ref = head.slice('ref: '.length);
  // A repository that keeps its refs in a reftable puts this name in HEAD.
  if (ref.endsWith('/.invalid')) return {};
  return { branch: ref.replace('refs/heads/', ''), headSha: firstLine(join(common, ref)) ?? packedRef(common, ref) };
}

function packedRef(common: string, ref: string): string | undefined {
  const path = join(common, 'packed-refs');
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
  return lines.find((line) => line.endsWith(` ${ref}`))?.split(' ')[0];
}
