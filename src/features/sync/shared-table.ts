import type { Table } from '@lancedb/lancedb';
import { batchOf } from '../../store/index/lance.ts';
import type { Within } from './deadline.ts';
import { COLUMNS, type Row, SHARED_FORMAT } from './format.ts';

/** Rows validated and stored in one go, which holds up a check for a few tens of milliseconds at most. */
const PAGE = 250;
/** Row ids named in one delete, which keeps its predicate under a megabyte. */
const DELETE_BATCH = 50_000;
/** Tidying downloads and uploads the whole table. */
const TIDY_MS = 15 * 60_000;
/** Versions are dated by their writers' clocks. All but the latest are to go, however far ahead those run. */
const FAR_FUTURE_MS = 10 * 365 * 24 * 60 * 60_000;

/** A row that says nothing, and that the next tidying removes. */
export const FILLER: Row = { format: `${SHARED_FORMAT}`, op: 'tidy', key: '', member: '', author: '', body: '' };

export interface Page {
  /** Unchecked, in the order of their commits. */
  rows: Row[];
  /** Where the next read starts. */
  next: number;
}

/**
 * A LanceDB table used as a log. Its stable row ids are given out as a commit lands and survive compaction, so they
 * put the rows of all writers in one order with no clock.
 */
export class SharedTable {
  constructor(
    private readonly table: Table,
    /** Random, and so different for a table that was deleted and made again. */
    readonly id: string,
    private readonly within: Within,
    private readonly afterWrite: () => Promise<void>,
  ) {}

  /** Moves to the latest version and returns its number. */
  async refresh(): Promise<number> {
    await this.within(this.table.checkoutLatest());
    return this.within(this.table.version());
  }

  async *pages(from: number): AsyncGenerator<Page> {
    const found = await this.within(this.table.query().where(`_rowid >= ${from}`).select(['_rowid']).toArray());
    const ids = found.map(rowIdOf).sort((one, other) => one - other);
    for (let at = 0; at < ids.length; at += PAGE) {
      const wanted = ids.slice(at, at + PAGE);
      const rows = await this.within(this.table.takeRowIds(wanted).withRowId().toArray());
      yield {
        rows: rows.sort((one, other) => rowIdOf(one) - rowIdOf(other)).map((row) => row.toJSON()),
        next: (wanted.at(-1) as number) + 1,
      };
    }
  }

  /** One commit. Returns its version. */
  async append(rows: Row[]): Promise<number> {
    const columns = Object.fromEntries(COLUMNS.map((name) => [name, rows.map((row) => row[name])]));
    const { version } = await this.within(this.table.add(batchOf(columns)));
    await this.afterWrite();
    return version;
  }

  /**
   * Rewrites the table without the rows that lost to another, and deletes the files that held them. Files that no
   * version has ever listed are spared for a week, as one may belong to an append that is about to commit.
   */
  async tidy(): Promise<void> {
    const losers = await this.losers();
    for (let at = 0; at < losers.length; at += DELETE_BATCH) {
      await this.within(this.table.delete(`_rowid IN (${losers.slice(at, at + DELETE_BATCH).join()})`), TIDY_MS);
    }
    // A delete only hides rows, and compaction leaves a lone file as it is. With a second, it rewrites both.
    await this.append([FILLER]);
    const cleanupOlderThan = new Date(Date.now() + FAR_FUTURE_MS);
    await this.within(this.table.optimize({ cleanupOlderThan, deleteUnverified: false }), TIDY_MS);
    await this.afterWrite();
  }

  close(): void {
    this.table.close();
  }

  private async losers(): Promise<number[]> {
    const query = this.table.query().where(`format = '${SHARED_FORMAT}'`).select(['op', 'key']).withRowId();
    const winners = new Map<string, { id: number; isFinal: boolean }>();
    const losers: number[] = [];
    for (const row of await this.within(query.toArray(), TIDY_MS)) {
      const rival = winners.get(row.key);
      const own = { id: rowIdOf(row), isFinal: row.op === 'forget' };
      const wins = !rival || (own.isFinal === rival.isFinal ? own.id > rival.id : own.isFinal);
      if (rival) losers.push(wins ? rival.id : own.id);
      if (wins) winners.set(row.key, own);
    }
    return losers;
  }
}

function rowIdOf(row: { _rowid: bigint }): number {
  return Number(row._rowid);
}
