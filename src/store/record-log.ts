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

  constructor(
    path: string,
    private readonly limit?: LogSpec<T>['limit'],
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
    if (!this.limit || current.size <= this.limit.records) return;
    const { records: most, tsMs, isKept } = this.limit;
    const newestFirst = this.all().sort((a, b) => tsMs(b) - tsMs(a));
    const oldest = new Set(newestFirst.slice(most * KEPT_SHARE));
    this.erase((record) => oldest.has(record) && !isKept?.(record));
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
