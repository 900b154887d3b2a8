import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Capsule } from '../protocol/capsule.ts';
import { type CapsuleEntry, entryOf, loadCatalog, saveCatalog } from './catalog.ts';
import { LogFile } from './log-file.ts';
import type { Tombstone } from './record-log.ts';

export type { CapsuleEntry };

export interface CapsuleChange {
  put: Capsule[];
  removed: string[];
}

type CapsuleRecord = Capsule | (Tombstone & { forgotten?: true });

interface Contents {
  entries: Map<string, CapsuleEntry>;
  forgotten: Set<string>;
}

/** Reading this much of the log at start-up takes about 20 ms; past it, saving the catalog pays. */
const UNSAVED_BYTES = 2 << 20;

/** A workspace's `capsules.jsonl`: the truth about its memory. Whole capsules stay on disk and are read by offset. */
export class CapsuleLog {
  private readonly file: LogFile<CapsuleRecord>;
  private readonly catalogPath: string;
  private readonly listeners: ((change: CapsuleChange) => void)[] = [];
  private readonly damageListeners: (() => void)[] = [];
  private loaded: Contents | undefined;
  private savedBytes = 0;

  constructor(folder: string) {
    this.file = new LogFile(join(folder, 'capsules.jsonl'));
    this.catalogPath = join(folder, 'cache', 'catalog.json');
  }

  /** In the order of first arrival, which is not that of time. */
  get entries(): ReadonlyMap<string, CapsuleEntry> {
    return this.contents.entries;
  }

  /** Ids that `put` refuses, so that no import brings them back. */
  get forgotten(): ReadonlySet<string> {
    return this.contents.forgotten;
  }

  /** The log's size. It grows with every change but `erase`, and an entry's `offset` tells when it last changed. */
  get bytes(): number {
    return this.file.size;
  }

  get(id: string): Capsule | undefined {
    const capsule = this.read(id);
    if (capsule || !this.entries.has(id)) return capsule;
    // The file is not as the catalog remembers it: damaged, or edited by hand.
    this.reload();
    return this.read(id);
  }

  /** Adds or revises capsules, durably. Each call is one fsync, so put a batch at once. */
  put(...capsules: Capsule[]): void {
    const { entries, forgotten } = this.contents;
    const allowed = capsules.filter(({ id }) => !forgotten.has(id));
    for (const [index, span] of this.file.append(allowed).entries()) {
      const capsule = allowed[index] as Capsule;
      entries.set(capsule.id, entryOf(capsule, span));
    }
    this.tell({ put: allowed, removed: [] });
  }

  /** Withdraws capsules, which may be put again. */
  remove(ids: string[]): void {
    const { entries } = this.contents;
    const removed = ids.filter((id) => entries.has(id));
    this.file.append(removed.map((id) => ({ id, deleted: true })));
    for (const id of removed) entries.delete(id);
    this.tell({ put: [], removed });
  }

  /**
   * Rewrites the log without these capsules or any old revision, and refuses them from now on. Offsets change.
   * No capsule goes on quoting the decision of one of them, or of one in `revised`.
   */
  erase(ids: string[], revised: string[] = []): void {
    const { entries } = this.contents;
    const doomed = new Set(ids);
    const unquotable = new Set([...ids, ...revised]);
    const removed = ids.filter((id) => entries.has(id));
    rmSync(this.catalogPath, { force: true });
    this.file.rewrite(
      (record, offset) => {
        if (doomed.has(record.id)) return undefined;
        if ('deleted' in record) return record.forgotten && record;
        if (entries.get(record.id)?.offset !== offset) return undefined;
        if (!unquotable.has(record.previousDecisionId ?? '')) return record;
        return { ...record, previousDecision: undefined, previousDecisionId: undefined };
      },
      ids.map((id) => ({ id, deleted: true, forgotten: true })),
    );
    this.reload();
    this.tell({ put: [], removed });
  }

  /** Listeners run within the write, so they only take note and leave work to the background. */
  onChange(listener: (change: CapsuleChange) => void): void {
    this.listeners.push(listener);
  }

  /** Told when reading the file meets lines that are damaged. */
  onDamage(listener: () => void): void {
    this.damageListeners.push(listener);
  }

  /** Saves the catalog if that would shorten the next start. */
  saveCatalog(): void {
    const logBytes = this.file.size;
    if (!this.loaded || logBytes - this.savedBytes < UNSAVED_BYTES) return;
    const { entries, forgotten } = this.loaded;
    saveCatalog(this.catalogPath, this.file, { logBytes, entries: [...entries.values()], forgotten: [...forgotten] });
    this.savedBytes = logBytes;
  }

  problems(): string[] {
    return this.file.problems();
  }

  /** Drops what is remembered of the file, and reads it again when next needed. */
  private reload(): void {
    rmSync(this.catalogPath, { force: true });
    this.loaded = undefined;
  }

  private read(id: string): Capsule | undefined {
    const entry = this.entries.get(id);
    const record = entry && this.file.readAt(entry);
    return record?.id === id && !('deleted' in record) ? record : undefined;
  }

  private tell(change: CapsuleChange): void {
    if (change.put.length + change.removed.length > 0) for (const listener of this.listeners) listener(change);
  }

  private get contents(): Contents {
    this.loaded ??= this.load();
    return this.loaded;
  }

  private load(): Contents {
    const saved = loadCatalog(this.catalogPath, this.file);
    const entries = new Map<string, CapsuleEntry>();
    const forgotten = new Set(saved?.forgotten);
    for (const entry of saved?.entries ?? []) entries.set(entry.id, entry);
    this.savedBytes = saved?.logBytes ?? 0;
    for (const { record, ...span } of this.file.scan(this.savedBytes)) {
      if ('deleted' in record) {
        entries.delete(record.id);
        if (record.forgotten) forgotten.add(record.id);
      } else if (!forgotten.has(record.id)) entries.set(record.id, entryOf(record, span));
    }
    if (this.file.isDamaged) for (const listener of this.damageListeners) listener();
    return { entries, forgotten };
  }
}
