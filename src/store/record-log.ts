import type { LogSpec } from './define-log.ts';
import { type Appending, LogFile } from './log-file.ts';

export interface Tombstone {
  id: string;
  deleted: true;
}

/** Trimming to well below the limit makes the rewrite rare. */
const KEPT_SHARE = 0.8;

/** A log small enough to hold in memory. It takes revisions and tombstones: the last record for an id wins. */
export class RecordLog<T extends { id: string }> {
  private readonly file: LogFile<T | Tombstone>;
  private loaded: Map<string, T> | undefined;
  /** The ids that have had each key. A revision may have lost it since. */
  private index: Map<string, Set<string>> | undefined;

  constructor(
    path: string,
    private readonly limit?: LogSpec<T>['limit'],
    private readonly keysOf?: LogSpec<T>['keys'],
  ) {
    this.file = new LogFile(path);
  }

  get size(): number {
    return this.records.size;
  }

  /** The file's size, which changes with its records and is known without reading them. */
  get bytes(): number {
    return this.file.size;
  }

  get(id: string): T | undefined {
    return this.records.get(id);
  }

  /** In the order in which they were first put. */
  all(): T[] {
    return [...this.records.values()];
  }

  /** The records that have one of the log's `keys`. */
  withKey(key: string): T[] {
    if (!this.index) {
      this.index = new Map();
      this.addToIndex(this.all());
    }
    const records = [...(this.index.get(key) ?? [])].flatMap((id) => this.get(id) ?? []);
    return records.filter((record) => this.keysOf?.(record).includes(key));
  }

  /** Durable on return. Each call is one fsync, so put a batch at once. */
  put(...records: T[]): void {
    this.append(records, { flush: true });
  }

  /** Like `put`, without the wait for the disk. For what is only derived from an event that the journal holds. */
  putUnflushed(...records: T[]): void {
    this.append(records, { flush: false });
  }

  /** Hides records behind tombstones. Their text stays in the file; `erase` removes it. */
  remove(...ids: string[]): void {
    const current = this.records;
    this.file.append(ids.map((id) => ({ id, deleted: true })));
    for (const id of ids) current.delete(id);
  }

  /** Rewrites the file without the matching records, and without any earlier revision. Returns what it erased. */
  erase(matches: (record: T) => boolean): T[] {
    const erased = this.all().filter(matches);
    if (this.file.size === 0) return erased;
    const kept = this.all().filter((record) => !matches(record));
    this.file.rewrite(() => undefined, kept);
    this.index = undefined;
    this.loaded = new Map(kept.map((record) => [record.id, record]));
    return erased;
  }

  problems(): string[] {
    return this.file.problems();
  }

  private append(records: T[], how: Appending): void {
    const current = this.records;
    this.file.append(records, how);
    for (const record of records) current.set(record.id, record);
    this.addToIndex(records);
    if (!this.limit || current.size <= this.limit.records) return;
    const { records: most, tsMs, isKept } = this.limit;
    const newestFirst = this.all().sort((a, b) => tsMs(b) - tsMs(a));
    const oldest = new Set(newestFirst.slice(most * KEPT_SHARE));
    this.erase((record) => oldest.has(record) && !isKept?.(record));
  }

  private addToIndex(records: T[]): void {
    for (const record of this.index ? records : []) {
      for (const key of this.keysOf?.(record) ?? [])
        this.index?.set(key, (this.index.get(key) ?? new Set<string>()).add(record.id));
    }
  }

  private get records(): Map<string, T> {
    if (this.loaded) return this.loaded;
    const records = new Map<string, T>();
    for (const { record } of this.file.scan()) {
      if ('deleted' in record) records.delete(record.id);
      else records.set(record.id, record);
    }
    this.loaded = records;
    return records;
  }
}
