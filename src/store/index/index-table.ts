import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Table } from '@lancedb/lancedb';
import type { Table as Batch } from 'apache-arrow';
import { makePrivateFolder, replaceFile } from '../../base/files.ts';
import { readCache } from '../cache.ts';
import type { Column } from './lance.ts';
import { loadLance } from './load-lance.ts';
import type { IsCurrent, Stamp } from './stamp.ts';

interface Manifest {
  /** How the rows were made. Rows made another way are of no use. */
  recipe: string;
  /** The table's name, never used twice: a rewrite is swapped in by it, and LanceDB's caches cannot go stale. */
  generation: string;
  compacted: { version: number; rows: number };
}

/** A page of vectors is 3 MB, which bounds both memory and the time between turns of the event loop. */
const PAGE_ROWS = 2048;
/** Each write leaves a fragment that every query must open. Compaction copies the table, so larger ones wait longer. */
const looseWrites = (rows: number): number => Math.max(20, rows / 1000);
/** Rows outside the text index are scanned, and missing from its statistics. A small table has no use for either. */
const looseRows = (rows: number): number => (rows <= 100 ? Number.POSITIVE_INFINITY : Math.max(25, rows / 100));

export function stampsIn(batch: Batch): Stamp[] {
  const hashes: string[] = batch.getChild('textHash')?.toArray();
  const ids: string[] = batch.getChild('id')?.toArray();
  return ids.map((id, row) => ({ id, textHash: hashes[row] as string }));
}

/** An append-only LanceDB table of stamped rows. Callers make one change at a time; reads may overlap them. */
export class IndexTable {
  private manifest: Manifest | undefined;
  private opened: Promise<Table> | undefined;

  /** `prepare` builds a new table's indexes. */
  constructor(
    private readonly folder: string,
    private readonly name: string,
    private readonly prepare?: (table: Table) => Promise<void>,
  ) {
    const saved = readCache<Manifest>(this.manifestPath);
    if (saved?.generation?.startsWith?.(`${name}-`) && saved.compacted) this.manifest = saved;
  }

  /** A file that lives and dies with the present table. Undefined while there is none. */
  sidecar(extension: string): string | undefined {
    return this.manifest && join(this.folder, `${this.manifest.generation}.${extension}`);
  }

  /** Whether there is a table, on disk and made this way. */
  follows(recipe: string): boolean {
    return this.manifest?.recipe === recipe && existsSync(this.sidecar('lance') ?? '');
  }

  get exists(): boolean {
    return this.manifest !== undefined;
  }

  async open(): Promise<Table | undefined> {
    const generation = this.manifest?.generation;
    if (!generation) return undefined;
    this.opened ??= loadLance()
      .then(({ openDatabase }) => openDatabase(this.folder))
      .then((database) => database.openTable(generation))
      .catch((error) => {
        this.opened = undefined;
        throw error;
      });
    return this.opened;
  }

  async count(): Promise<number> {
    return (await (await this.open())?.countRows()) ?? 0;
  }

  /** Every row, in the order of writing. */
  async *pages(columns?: string[]): AsyncGenerator<Batch> {
    const table = await this.open();
    const rows = await this.count();
    for (let offset = 0; table && offset < rows; offset += PAGE_ROWS) {
      const page = table.query().offset(offset).limit(PAGE_ROWS);
      yield (await (columns ? page.select(columns) : page).toArrow()) as Batch;
    }
  }

  async append(recipe: string, columns: Record<string, Column>): Promise<void> {
    const batch = (await loadLance()).batchOf(columns);
    const table = await this.open();
    await (table ? table.add(batch) : this.replace(recipe, [batch]));
  }

  /** Merges fragments and indexes new rows if either is due. `resting` says that no more rows are waiting. */
  async compact(resting: boolean): Promise<void> {
    const table = await this.open();
    if (!table || !this.manifest) return;
    const { compacted } = this.manifest;
    const rows = await table.countRows();
    const fragmented = (await table.version()) - compacted.version >= looseWrites(rows);
    if (!fragmented && !(resting && rows - compacted.rows >= looseRows(rows))) return;
    await this.adopt(table, this.manifest);
  }

  /** Copies the current rows to a new table and deletes the old. LanceDB's own delete leaves the bytes on disk. */
  async rewrite(isCurrent: IsCurrent): Promise<void> {
    await (this.manifest ? this.replace(this.manifest.recipe, this.currentRows(isCurrent)) : this.clear());
  }

  clear(): void {
    rmSync(this.manifestPath, { force: true });
    this.manifest = undefined;
    this.opened = undefined;
    this.sweep();
  }

  /** Removes other generations, such as what a crash left of a rewrite. */
  sweep(): void {
    for (const file of existsSync(this.folder) ? readdirSync(this.folder) : []) {
      if (!file.startsWith(`${this.name}-`) || file.startsWith(`${this.manifest?.generation}.`)) continue;
      rmSync(join(this.folder, file), { recursive: true, force: true });
    }
  }

  private get manifestPath(): string {
    return join(this.folder, `${this.name}.json`);
  }

  private async *currentRows(isCurrent: IsCurrent): AsyncGenerator<Batch> {
    const { pickRows } = await loadLance();
    for await (const page of this.pages()) {
      const rows = stampsIn(page).flatMap((stamp, row) => (isCurrent(stamp) ? row : []));
      if (rows.length > 0) yield rows.length === page.numRows ? page : pickRows(page, rows);
    }
  }

  private async replace(recipe: string, batches: Iterable<Batch> | AsyncIterable<Batch>): Promise<void> {
    makePrivateFolder(this.folder);
    const database = await (await loadLance()).openDatabase(this.folder);
    const generation = `${this.name}-${randomBytes(4).toString('hex')}`;
    let table: Table | undefined;
    try {
      for await (const batch of batches) {
        if (table) await table.add(batch);
        else table = await database.createTable(generation, batch);
      }
      if (!table) return this.clear();
      await this.prepare?.(table);
      await this.adopt(table, { recipe, generation });
    } finally {
      this.sweep();
    }
  }

  /** Compacts a table and makes it the present one. */
  private async adopt(table: Table, { recipe, generation }: Omit<Manifest, 'compacted'>): Promise<void> {
    const rows = await table.countRows();
    if ((await table.version()) > 2) await table.optimize({ cleanupOlderThan: new Date(), deleteUnverified: true });
    const manifest = { recipe, generation, compacted: { version: await table.version(), rows } };
    replaceFile(this.manifestPath, JSON.stringify(manifest));
    this.manifest = manifest;
    this.opened = Promise.resolve(table);
  }
}
