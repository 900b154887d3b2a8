/** Imported only through `loadLance`, as LanceDB and Arrow take 150 ms to load and the prompt path needs neither. */
import { type Connection, connect, Session } from '@lancedb/lancedb';
import { Field, FixedSizeList, Float32, makeData, makeVector, Table, Utf8, vectorFromArray } from 'apache-arrow';

export { Index, MatchQuery, Operator } from '@lancedb/lancedb';

const MEGABYTE = 1n << 20n;

/**
 * One cache of metadata for every workspace; LanceDB's default is several gigabytes for each connection.
 * Indexes get none. A cached one keeps its files open after compaction deletes them, and saves a query only a few ms.
 */
const session = new Session(0n, 8n * MEGABYTE);

export function openDatabase(folder: string): Promise<Connection> {
  return connect(folder, { session });
}

export type Column = string[] | Uint32Array | { width: number; values: Float32Array };

/** Builds a batch by column, which is many times faster than having LanceDB convert rows. */
export function batchOf(columns: Record<string, Column>): Table {
  const vectors = Object.entries(columns).map(([name, column]) => {
    if (Array.isArray(column)) return [name, vectorFromArray(column, new Utf8())];
    if (column instanceof Uint32Array) return [name, makeVector(column)];
    const type = new FixedSizeList(column.width, new Field('item', new Float32(), true));
    const child = makeData({ type: new Float32(), data: column.values });
    return [name, makeVector(makeData({ type, length: column.values.length / column.width, child }))];
  });
  return new Table(Object.fromEntries(vectors));
}

/** A batch of only these rows, which are in ascending order. */
export function pickRows(batch: Table, rows: number[]): Table {
  const runs: Table[] = [];
  let start = 0;
  for (const [index, row] of rows.entries()) {
    if (rows[index + 1] === row + 1) continue;
    runs.push(batch.slice(rows[start], row + 1));
    start = index + 1;
  }
  // The batch's own methods, as LanceDB's copy of Arrow made it and this module's does not know its classes.
  return batch.slice(0, 0).concat(...runs);
}
