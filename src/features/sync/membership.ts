import { replaceFile } from '../../base/files.ts';
import { readCache } from '../../store/cache.ts';
import { FORMAT } from '../../store/lines.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Address } from './address.ts';

/** How far a table has been read. */
export interface Cursor {
  tableId: string;
  /** The last version that was read whole. */
  version: number;
  nextRow: number;
}

export interface Membership {
  address?: Address;
  /** The repository's table at that address. */
  table?: string;
  cursor?: Cursor;
  /** Set before a removal is sent, and cleared when the table's files have been rewritten. */
  owesErasure?: boolean;
  /** When files that an erasure had to spare are old enough to go. */
  sweepTsMs?: number;
  lastSyncTsMs?: number;
  error?: string;
}

/** A workspace's `sync/membership.json`. Leaving drops only the address, so that joining again carries on. */
export class MembershipFile {
  private readonly path: string;
  private state: Membership;

  constructor(workspace: Workspace) {
    this.path = workspace.path('sync', 'membership.json');
    this.state = readCache(this.path) ?? {};
  }

  get current(): Readonly<Membership> {
    return this.state;
  }

  update(change: Membership): void {
    const state = { ...this.state, ...change };
    replaceFile(this.path, `${JSON.stringify({ v: FORMAT, ...state }, null, 2)}\n`);
    this.state = state;
  }
}
