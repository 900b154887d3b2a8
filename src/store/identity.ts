import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { git } from '../base/git.ts';
import { gitFolders } from './checkout.ts';

/** The names by which a project is recognised. */
export interface Aliases {
  paths: string[];
  origins: string[];
  rootCommits: string[];
  /** A folder's place on its disk, which survives a move. */
  inodes: string[];
}

export interface Identity {
  /** The top of this checkout. */
  root: string;
  /** The project's main folder: for a worktree, that of its repository. */
  path: string;
  origin?: string;
  rootCommit?: string;
  inode?: string;
}

const PROJECT_FILES = ['package.json', 'pyproject.toml', 'Cargo.toml', 'go.mod', 'pom.xml', 'build.gradle', '.hg'];
/** The mode bit of a folder that all users share, such as /tmp. */
const STICKY = 0o1000;

function holdsUnrelatedProjects(folder: string): boolean {
  const mode = existsSync(folder) ? statSync(folder).mode : 0;
  return dirname(folder) === folder || folder === homedir() || (mode & STICKY) !== 0;
}

/** A folder and those above it that could be its project's top. */
function lineage(directory: string): string[] {
  const folders = [directory];
  for (let up = dirname(directory); !holdsUnrelatedProjects(up); up = dirname(up)) folders.push(up);
  return folders;
}

/** One spelling for a remote's SSH and HTTPS addresses, with no credentials. */
export function normaliseOrigin(url: string): string {
  const address = url.replace(/^[\w+]+:\/\//, '').replace(/^[^/]*@/, '');
  return address
    .replace(/^([^/:]+):(?:\d+\/)?/, '$1/')
    .replace(/(?:\.git)?\/?$/, '')
    .toLowerCase();
}

/** Undefined for a remote that is a folder. */
function originOf(url: string | undefined): string | undefined {
  return url !== undefined && /^(?!file:)[^/]{2,}:/.test(url) ? normaliseOrigin(url) : undefined;
}

function inodeOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false, bigint: true });
  // Inode numbers are used again, so one means nothing without the time of its birth.
  return stats?.birthtimeNs ? `${stats.dev}:${stats.ino}:${stats.birthtimeNs}` : undefined;
}

/** `known` gives the aliases already recorded for a path, which spares walking a long history again. */
export async function identify(
  directory: string,
  known: (path: string) => Aliases | undefined,
  remote?: string,
): Promise<Identity> {
  const exists = existsSync(directory);
  const folders = lineage(exists ? realpathSync.native(directory) : resolve(directory));
  const [start] = folders as [string];
  const root = folders.find((folder) => existsSync(join(folder, '.git')));
  if (root === undefined) {
    const isTop = (folder: string): boolean =>
      known(folder) !== undefined || PROJECT_FILES.some((name) => existsSync(join(folder, name)));
    const top = (exists && folders.find(isTop)) || start;
    return { root: top, path: top, inode: inodeOf(top), origin: exists ? undefined : originOf(remote) };
  }

  const { common } = gitFolders(root);
  const path = basename(common) === '.git' ? dirname(common) : root;
  const inode = inodeOf(path);
  const before = known(path);
  const settled = inode !== undefined && before?.inodes.includes(inode) ? before.rootCommits[0] : undefined;
  const [url, rootCommit] = await Promise.all([
    git(root, 'config', '--get', 'remote.origin.url'),
    settled ?? git(root, 'rev-list', '--first-parent', '--max-parents=0', 'HEAD', '--'),
  ]);
  return { root, path, inode, rootCommit, origin: originOf(url) };
}

/** The project that an identity belongs to, by its strongest alias. */
export function recognise<T extends Aliases>(identity: Identity, projects: T[]): T | undefined {
  const { path, origin = '', rootCommit = '', inode = '' } = identity;
  const isAnotherRepository = (project: T): boolean =>
    rootCommit !== '' &&
    project.rootCommits.length > 0 &&
    !project.rootCommits.includes(rootCommit) &&
    !project.inodes.includes(inode);
  // Projects made from one template share a root commit too, but unlike forks they go by different names.
  const isAnotherName = ({ origins }: T): boolean =>
    origin !== '' && origins.length > 0 && origins.every((other) => basename(other) !== basename(origin));
  return (
    projects.find((project) => project.paths.includes(path) && !isAnotherRepository(project)) ??
    projects.find((project) => project.origins.includes(origin)) ??
    projects.find((project) => project.rootCommits.includes(rootCommit) && !isAnotherName(project)) ??
    projects.find((project) => project.inodes.includes(inode))
  );
}
