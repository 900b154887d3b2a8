import { join } from 'node:path';
import { replaceFile } from '../base/files.ts';
import type { Capsule, CapsuleView } from '../protocol/capsule.ts';
import { CapsuleLog } from './capsule-log.ts';
import type { Aliases } from './identity.ts';
import { Journal } from './journal.ts';
import { FORMAT } from './lines.ts';

export const MANIFEST = 'workspace.json';

export interface Manifest extends Aliases {
  v: number;
  id: string;
  name: string;
  /** The project's folder when it was last seen. */
  root: string;
}

/** One project's folder in the data home. */
export class Workspace {
  readonly capsules: CapsuleLog;
  readonly journal: Journal;

  constructor(
    readonly folder: string,
    public manifest: Manifest,
  ) {
    this.capsules = new CapsuleLog(folder);
    this.journal = new Journal(this.path('journal'));
  }

  get id(): string {
    return this.manifest.id;
  }

  get name(): string {
    return this.manifest.name;
  }

  get root(): string {
    return this.manifest.root;
  }

  /** A file of the workspace. What can be derived again goes under `cache`. */
  path(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  view(capsule: Capsule): CapsuleView {
    return { ...capsule, workspaceId: this.id, workspaceName: this.name };
  }

  saveManifest(manifest: Manifest): void {
    replaceFile(this.path(MANIFEST), `${JSON.stringify({ ...manifest, v: FORMAT }, null, 2)}\n`);
    this.manifest = manifest;
  }
}

/** Gives each workspace its own lazily made value. */
export function perWorkspace<T>(create: (workspace: Workspace) => T): (workspace: Workspace) => T {
  const values = new WeakMap<Workspace, T>();
  return (workspace) => {
    if (!values.has(workspace)) values.set(workspace, create(workspace));
    return values.get(workspace) as T;
  };
}
