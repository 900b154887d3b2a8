/** Imported only with `await import`, so that a daemon that shares nothing never loads LanceDB for it. */
import { randomUUID } from 'node:crypto';
import { mkdir, stat } from 'node:fs/promises';
import { type Connection, connect, Session, type Table } from '@lancedb/lancedb';
import { Field, Schema, Utf8 } from 'apache-arrow';
import { codeOf, messageOf } from '../../base/errors.ts';
import { type Address, isS3 } from './address.ts';
import type { Credentials } from './api.ts';
import type { Within } from './deadline.ts';
import { matchAccess } from './folder-access.ts';
import { COLUMNS, requireFormat, SHARED_FORMAT } from './format.ts';
import { SharedTable } from './shared-table.ts';
import { storageOptions } from './storage-options.ts';

/** A connection lasts for one sync and reads little twice. LanceDB's default is several gigabytes. */
const CACHE_BYTES = 8n << 20n;

/** The tables under one URI. Opening it and looking for a table write nothing. */
export class SharedStore {
  private database: Connection | undefined;
  private readonly tables: SharedTable[] = [];
  private readonly options: Record<string, string>;

  constructor(
    private readonly address: Address,
    credentials: Credentials | undefined,
    private readonly within: Within,
  ) {
    this.options = { ...storageOptions(address, credentials), new_table_enable_stable_row_ids: 'true' };
  }

  async find(name: string): Promise<SharedTable | undefined> {
    if (!isS3(this.address) && !(await this.within(exists(this.address.uri)))) return undefined;
    const database = await this.connection();
    try {
      return await this.adopt(await this.within(database.openTable(name)));
    } catch (error) {
      if (!/^Table '\w+' (?:was not found|exists but could not be loaded)/.test(messageOf(error))) throw error;
      // A missing bucket looks the same, until it is listed.
      await this.within(database.tableNames({ limit: 1 }));
      return undefined;
    }
  }

  /** Throws if another member makes it at the same moment; the next try finds theirs. */
  async findOrCreate(name: string): Promise<SharedTable> {
    const found = await this.find(name);
    if (found) return found;
    if (!isS3(this.address)) await this.within(mkdir(this.address.uri, { recursive: true }));
    const schema = new Schema(
      COLUMNS.map((column) => new Field(column, new Utf8(), true)),
      new Map(Object.entries({ 'waymark.format': `${SHARED_FORMAT}`, 'waymark.id': randomUUID() })),
    );
    const table = await this.within((await this.connection()).createEmptyTable(name, schema));
    await this.share(name);
    return this.adopt(table);
  }

  close(): void {
    for (const table of this.tables) table.close();
    this.database?.close();
  }

  private async connection(): Promise<Connection> {
    const session = new Session(CACHE_BYTES, CACHE_BYTES);
    this.database ??= await this.within(connect(this.address.uri, { storageOptions: this.options, session }));
    return this.database;
  }

  private async adopt(opened: Table): Promise<SharedTable> {
    const { metadata } = await this.within(opened.schema());
    const table = new SharedTable(opened, metadata.get('waymark.id') ?? '', this.within, () => this.share(opened.name));
    this.tables.push(table);
    requireFormat(metadata.get('waymark.format'));
    return table;
  }

  private async share(name: string): Promise<void> {
    if (!isS3(this.address)) await this.within(matchAccess(this.address.uri, `${name}.lance`));
  }
}

async function exists(path: string): Promise<boolean> {
  try {
    await stat(path);
    return true;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return false;
    throw error;
  }
}
