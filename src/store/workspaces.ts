import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { messageOf, UsageError, UserError } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import type { Scope } from '../protocol/method.ts';
import { type Identity, identify, recognise } from './identity.ts';
import { FORMAT } from './lines.ts';
import { MANIFEST, type Manifest, Workspace } from './workspace.ts';

/** A workspace, as reached from one folder. */
export interface Place {
  workspace: Workspace;
  /** The top of the checkout that holds the folder. */
  root: string;
}

/** How soon a `git init` or a new origin is noticed. */
const IDENTITY_TTL_MS = 60_000;
/** Far more clones and moves than a project sees; it bounds the manifest where folders are made by scripts. */
const MAX_ALIASES = 64;

export function requireFolder(directory: string): void {
  if (!existsSync(directory) || !statSync(directory).isDirectory()) {
    throw new UsageError(`directory: expected an existing folder, got ${JSON.stringify(directory)}`);
  }
}

/** Every workspace of a data home, and which one a folder belongs to. */
export class Workspaces {
  private readonly known = new Map<string, Workspace>();
  private readonly unreadable: string[] = [];
  private readonly listeners: ((workspace: Workspace) => void)[] = [];
  private readonly places = new LRUCache<string, Promise<Place>>({ max: 512, ttl: IDENTITY_TTL_MS });

  constructor(private readonly folder: string) {
    for (const id of existsSync(folder) ? readdirSync(folder) : []) {
      const path = join(folder, id, MANIFEST);
      try {
        if (existsSync(path)) this.known.set(id, new Workspace(join(folder, id), JSON.parse(readText(path))));
      } catch (error) {
        this.unreadable.push(`${path} cannot be read (${messageOf(error)}). Mend it to use that workspace again.`);
      }
    }
  }

  all(): Workspace[] {
    return [...this.known.values()].filter(isReadable);
  }

  /** Calls `listener` for each workspace there is, and for each made later. */
  each(listener: (workspace: Workspace) => void): void {
    this.listeners.push(listener);
    for (const workspace of this.all()) listener(workspace);
  }

  /**
   * The workspace of a folder, made if need be, or else `chosen`. The folder may be gone. Calls for one folder resolve
   * in order. `remote` is the address that a transcript recorded for its repository.
   */
  open(directory: string, chosen?: Workspace, remote?: string): Promise<Place> {
    const other = chosen?.manifest.paths.includes(directory) ? undefined : chosen;
    const key = other ? `${other.id} ${directory}` : directory;
    let place = this.places.get(key);
    if (!place) {
      place = this.identify(directory, remote).then((identity) => ({
        workspace: other ?? this.adopt(identity),
        root: identity.root,
      }));
      place.catch(() => this.places.delete(key));
      this.places.set(key, place);
    }
    return place;
  }

  /** The workspaces to read for a request. A folder that was never recorded has none. */
  async select({ directory, workspaceId, all }: Scope): Promise<Workspace[]> {
    if (directory !== undefined) requireFolder(directory);
    if (workspaceId !== undefined) return [this.byId(workspaceId)];
    if (all) return this.all();
    if (directory === undefined) throw new UsageError('directory: expected an absolute path, got none');
    const workspace = (await this.places.get(directory))?.workspace ?? this.recognise(await this.identify(directory));
    return workspace ? [workspace] : [];
  }

  /** The workspace to write to for a request, made if need be. */
  async one({ directory, workspaceId }: Scope): Promise<Workspace> {
    if (workspaceId !== undefined) return this.byId(workspaceId);
    if (directory === undefined) throw new UsageError('directory: expected an absolute path, got none');
    requireFolder(directory);
    return (await this.open(directory)).workspace;
  }

  byId(id: string): Workspace {
    const workspace = this.known.get(id);
    if (!workspace)
      throw new UsageError(`workspaceId: there is no workspace ${id}. \`waymark workspaces\` lists them.`);
    return requireReadable(workspace);
  }

  /** Deletes a workspace whose contents and aliases now belong to another. */
  retire(workspace: Workspace): void {
    this.known.delete(workspace.id);
    this.places.clear();
    rmSync(workspace.path(MANIFEST));
    rmSync(workspace.folder, { recursive: true, force: true });
  }

  problems(): string[] {
    const newer = [...this.known.values()].filter((workspace) => !isReadable(workspace)).map(tooNew);
    return [
      ...this.unreadable,
      ...newer,
      ...this.all().flatMap(({ capsules, journal }) => [...capsules.problems(), ...journal.problems()]),
    ];
  }

  private get manifests(): Manifest[] {
    return [...this.known.values()].map(({ manifest }) => manifest);
  }

  private identify(directory: string, remote?: string): Promise<Identity> {
    return identify(directory, (path) => this.manifests.find(({ paths }) => paths.includes(path)), remote);
  }

  private recognise(identity: Identity): Workspace | undefined {
    const workspace = this.known.get(recognise(identity, this.manifests)?.id ?? '');
    return workspace && requireReadable(workspace);
  }

  /** Finds or makes the identity's workspace, which learns its aliases. */
  private adopt(identity: Identity): Workspace {
    const workspace = this.recognise(identity) ?? this.blank(identity.path);
    const manifest = withAliases(workspace.manifest, identity);
    if (!isDeepStrictEqual(manifest, workspace.manifest)) workspace.saveManifest(manifest);
    for (const other of this.all()) {
      const paths = other.manifest.paths.filter((path) => path !== identity.path);
      if (other !== workspace && paths.length < other.manifest.paths.length)
        other.saveManifest({ ...other.manifest, paths });
    }
    if (!this.known.has(workspace.id)) {
      this.known.set(workspace.id, workspace);
      for (const listener of this.listeners) listener(workspace);
    }
    return workspace;
  }

  private blank(root: string): Workspace {
    const id = randomBytes(6).toString('hex');
    const aliases = { paths: [], origins: [], rootCommits: [], inodes: [] };
    return new Workspace(join(this.folder, id), { v: FORMAT, id, name: basename(root) || root, root, ...aliases });
  }
}

function withAliases(manifest: Manifest, identity: Identity): Manifest {
  const add = (aliases: string[], alias: string | undefined): string[] =>
    alias === undefined || aliases.includes(alias) ? aliases : [...aliases, alias].slice(-MAX_ALIASES);
  return {
    ...manifest,
    root: existsSync(manifest.root) ? manifest.root : identity.path,
    paths: add(manifest.paths, identity.path),
    origins: add(manifest.origins, identity.origin),
    rootCommits: add(manifest.rootCommits, identity.rootCommit),
    inodes: add(manifest.inodes, identity.inode),
  };
}

function isReadable({ manifest }: Workspace): boolean {
  return manifest.v <= FORMAT;
}

function tooNew({ name, manifest }: Workspace): string {
  return `The workspace ${name} was written by a newer Waymark (format ${manifest.v}) and is left untouched. Upgrade to use it.`;
}

function requireReadable(workspace: Workspace): Workspace {
  if (!isReadable(workspace)) throw new UserError(tooNew(workspace));
  return workspace;
}
