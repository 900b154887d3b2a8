import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { replaceFile } from '../../base/files.ts';
import { realPath } from '../../base/paths.ts';
import { readCache } from '../../store/cache.ts';
import { gitFolders } from '../../store/checkout.ts';

/** Years of short-lived worktrees. */
const REMEMBERED = 1000;

/** Where a path lies, in terms of its repository's main checkout. */
export interface Located {
  /** The same file or folder there. */
  path: string;
  /** The top of the checkout that holds it, and of the main one. Absent outside a repository. */
  checkout?: { root: string; main: string };
}

/** Traces paths back to their projects. It remembers the worktrees it is told to, as transcripts outlive them. */
export class Worktrees {
  private readonly mains: Map<string, string>;

  constructor(private readonly file: string) {
    this.mains = new Map(Object.entries(readCache<Record<string, string>>(file) ?? {}));
  }

  locate(given: string): Located {
    const path = realPath(given);
    for (let root = path; dirname(root) !== root; root = dirname(root)) {
      const main = this.mainOf(root);
      if (main) return { path: join(main, relative(root, path)), checkout: { root, main } };
    }
    return { path };
  }

  remember({ checkout }: Located): void {
    if (!checkout || checkout.root === checkout.main || this.mains.get(checkout.root) === checkout.main) return;
    this.mains.set(checkout.root, checkout.main);
    try {
      replaceFile(this.file, JSON.stringify(Object.fromEntries([...this.mains].slice(-REMEMBERED))));
    } catch {
      // On a full disk the worktree is still closed, and is written down with the next one.
    }
  }

  private mainOf(root: string): string | undefined {
    if (!existsSync(join(root, '.git'))) return existsSync(root) ? undefined : this.mains.get(root);
    try {
      const { own, common } = gitFolders(root);
      // A worktree of a bare repository has no main checkout, only that repository.
      return own === common ? root : realPath(basename(common) === '.git' ? dirname(common) : common);
    } catch {
      // Another user's checkout, which an agent's command may name without being able to read it.
      return root;
    }
  }
}
