import { rmSync, writeFileSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { makePrivateFolder, OWNER_ONLY } from '../../base/files.ts';
import { VERSION } from '../../base/version.ts';
import { replay } from '../../session/replay.ts';
import { readCache } from '../../store/cache.ts';
import type { SessionFile } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import { type Digest, digestSession } from './digest.ts';

interface Cached {
  /** Of the journal and of the code that read it. */
  version: string;
  digest?: Digest;
}

/** In steps and turns, with a digest's other parts weighing as much as 20: room for about 5,000 usual sessions. */
const HELD = { maxSize: 200_000, baseSize: 20 };

/** Raise it when a digest is worked out differently, so that the saved ones are made again. */
const DIGEST_FORMAT = 3;

const folderOf = (workspace: Workspace): string => workspace.path('cache', 'digests');

/** Digests each journal once for each change. They are kept on disk too, for the next daemon and a very large home. */
export class Digests {
  /** Rises with each erasure, so that a reader can tell that what it holds may have been forgotten. */
  erasures = 0;
  private readonly held = new LRUCache<string, Cached>({
    maxSize: HELD.maxSize,
    sizeCalculation: ({ digest }) => HELD.baseSize + (digest ? digest.steps.length + digest.time.length : 0),
  });

  async of(workspace: Workspace, file: SessionFile): Promise<Digest | undefined> {
    const path = `${folderOf(workspace)}/${file.id}.json`;
    const version = `${VERSION} ${DIGEST_FORMAT} ${file.bytes} ${file.modifiedMs}`;
    const known = this.held.get(path) ?? readCache<Cached>(path);
    if (known?.version === version) {
      this.held.set(path, known);
      return known.digest;
    }
    const { erasures } = this;
    const fresh = { version, digest: digestSession(file, await replay(workspace.journal.read(file))) };
    if (erasures !== this.erasures) return fresh.digest;
    this.held.set(path, fresh);
    save(workspace, path, fresh);
    return fresh.digest;
  }

  erase(workspace: Workspace): void {
    this.erasures++;
    this.held.clear();
    rmSync(folderOf(workspace), { recursive: true, force: true });
  }
}

/** Not durable, and allowed to fail: a torn or missing file only costs the next daemon a reading. */
function save(workspace: Workspace, path: string, cached: Cached): void {
  try {
    makePrivateFolder(folderOf(workspace));
    writeFileSync(path, JSON.stringify(cached), { mode: OWNER_ONLY });
  } catch {}
}
