import { chunk } from 'es-toolkit';
import { hash } from '../../base/hash.ts';
import type { CapsuleEntry } from '../../store/capsule-log.ts';
import { RecordLog } from '../../store/record-log.ts';
import type { Leaving } from './api.ts';
import { keyOf, SHARED_FORMAT } from './format.ts';
import { store } from './inbox.ts';
import { afresh, draftLedger, type Entry, UNSETTLED } from './ledger.ts';
import type { Cursor, MembershipFile } from './membership.ts';
import type { Memory } from './memory.ts';
import { type Change, Outbox } from './outbox.ts';
import { receive, type Tally } from './receive.ts';
import type { SharedTable } from './shared-table.ts';

/** Each commit adds a file that a new member must fetch. Whoever makes a version that is a multiple of this tidies. */
const TIDY_EVERY = 100;
/** An append can succeed under a version number that a tidying has just freed, where nobody reads it. It is then sent again. */
const PUSH_ROUNDS = 3;
/** A day past the week for which LanceDB spares a file that no version lists. */
const SWEEP_AFTER_MS = 8 * 24 * 60 * 60_000;
/** More than anyone reads before answering, and a small response. */
const MOST_PREVIEWED = 1000;
/** Spread arguments are limited by the stack. */
const NOTE_BATCH = 10_000;

function count(changes: Change[], tally: Tally): void {
  for (const { op } of changes) tally[op === 'put' ? 'pushed' : 'removalsPushed']++;
}

/** One workspace's copy of a shared memory. Every step may be repeated, so a crash at any point loses nothing. */
export class Replica {
  private readonly ledger: RecordLog<Entry>;
  private readonly outbox: Outbox;
  private readonly me: string;

  constructor(
    private readonly memory: Memory,
    private readonly membership: MembershipFile,
  ) {
    const { workspace } = memory;
    this.me = hash('member', workspace.id);
    this.ledger = new RecordLog(workspace.path('sync', 'ledger.jsonl'));
    this.outbox = new Outbox(memory, this.ledger);
    workspace.capsules.onChange(({ put, removed }) =>
      this.outbox.touch([...put.map(({ id }) => id), ...removed].map((id) => keyOf('capsule', id))),
    );
  }

  async sync(table: SharedTable, author: string, tally: Tally): Promise<void> {
    await this.pull(table, tally);
    const versions: number[] = [];
    const sent = new Set<string>();
    for (let round = 0; round < PUSH_ROUNDS; round++) {
      for await (const changes of this.outbox.batches()) {
        versions.push(await this.push(table, changes, author));
        const fresh = changes.filter(({ key }) => !sent.has(key));
        count(fresh, tally);
        for (const { key } of fresh) sent.add(key);
      }
      if (versions.length === 0) break;
      await this.pull(table, tally);
      const { hasUnsent } = await this.outbox.settle();
      if (!hasUnsent) break;
    }
    await this.tidy(
      table,
      versions.some((version) => version % TIDY_EVERY === 0),
    );
  }

  /** Counts what a sync would do and returns what would leave. It writes nothing. */
  async preview(table: SharedTable | undefined, tally: Tally): Promise<Leaving[]> {
    const cursor = table && this.cursorIn(table, await table.refresh());
    const ledger = draftLedger(cursor ? this.ledger.all() : this.ledger.all().map(afresh));
    for await (const { rows } of table?.pages(cursor?.nextRow ?? 0) ?? []) {
      ledger.put(...receive(rows, this.memory, ledger, this.me, tally).entries);
    }
    const leaving: Leaving[] = [];
    for await (const changes of new Outbox(this.memory, ledger).batches()) {
      count(changes, tally);
      leaving.push(...changes.flatMap((change) => change.leaving ?? []).slice(0, MOST_PREVIEWED - leaving.length));
    }
    return leaving;
  }

  async standing(): Promise<{ shared: number; pending: number; erasurePending: boolean }> {
    let pending = 0;
    let erasurePending = this.membership.current.owesErasure === true;
    for await (const changes of this.outbox.batches()) {
      pending += changes.length;
      erasurePending ||= changes.some(({ op }) => op !== 'put');
    }
    return { shared: this.ledger.all().filter(({ print }) => print).length, pending, erasurePending };
  }

  /**
   * Notes which forgotten capsules the other members must hear of: only those made here. A turn that was never shared
   * counts too, since a checkpoint may have quoted it.
   */
  forgot(capsules: Pick<CapsuleEntry, 'id' | 'source' | 'foreign'>[], isWholeWorkspace: boolean): void {
    const spreads = ({ id, source, foreign }: (typeof capsules)[number]): boolean =>
      !foreign && (this.ledger.get(keyOf('capsule', id)) !== undefined || (source === 'turn' && !isWholeWorkspace));
    const { forgotten } = this.memory.workspace.capsules;
    const keys = capsules
      .filter((capsule) => forgotten.has(capsule.id) && spreads(capsule))
      .map(({ id }) => keyOf('capsule', id));
    this.note(keys.map((id) => ({ id, forget: 'owed' })));
  }

  private async pull(table: SharedTable, tally: Tally): Promise<void> {
    const version = await table.refresh();
    let cursor = this.cursorIn(table, version) ?? this.startAfresh(table);
    if (cursor.version === version) return;
    for await (const { rows, next } of table.pages(cursor.nextRow)) {
      const { arrivals, entries, forgotten, hasStragglers } = receive(rows, this.memory, this.ledger, this.me, tally);
      if (hasStragglers) this.membership.update({ owesErasure: true });
      const withdrawn = Object.values(arrivals.withdrawn).flat();
      // A checkpoint that is revised beside a forgetting has quoted what was forgotten.
      const revised = arrivals.capsules.filter(({ source }) => source === 'checkpoint' && forgotten.length > 0);
      const unquotable = [...withdrawn, ...revised.map(({ id }) => id)];
      // The notes go first, so that a crash leaves the records by which they are found.
      if (unquotable.length > 0) await this.memory.forget([], unquotable);
      store(this.memory, arrivals);
      // Noted before forgetting, so that `forgot` does not send the store's own news back to it.
      this.note(entries);
      if (forgotten.length > 0) await this.memory.forget(forgotten, []);
      cursor = { ...cursor, nextRow: next };
      this.membership.update({ cursor });
    }
    this.membership.update({ cursor: { ...cursor, version } });
  }

  private async push(table: SharedTable, changes: Change[], author: string): Promise<number> {
    // Claimed first, so that a record that is erased here before it is read back is still known as this member's.
    const claims = changes.filter(({ op, key }) => op === 'put' && !this.ledger.get(key)?.forget);
    this.note(claims.map(({ key }) => ({ ...this.ledger.get(key), id: key, stamp: UNSETTLED })));
    if (claims.length < changes.length) this.membership.update({ owesErasure: true });
    const from = { format: `${SHARED_FORMAT}`, member: this.me, author };
    return table.append(changes.map(({ op, key, body }) => ({ ...from, op, key, body })));
  }

  private async tidy(table: SharedTable, isTurn: boolean): Promise<void> {
    const { owesErasure, sweepTsMs } = this.membership.current;
    const isSweepDue = sweepTsMs !== undefined && sweepTsMs <= Date.now();
    if (!owesErasure && !isSweepDue && !isTurn) return;
    await table.tidy();
    if (owesErasure) this.membership.update({ owesErasure: undefined, sweepTsMs: Date.now() + SWEEP_AFTER_MS });
    else if (isSweepDue) this.membership.update({ sweepTsMs: undefined });
  }

  /** Undefined if the table is not the one read before, or has gone back in time as after a restore. */
  private cursorIn(table: SharedTable, version: number): Cursor | undefined {
    const { cursor } = this.membership.current;
    return cursor?.tableId === table.id && cursor.version <= version ? cursor : undefined;
  }

  private startAfresh(table: SharedTable): Cursor {
    const cursor = { tableId: table.id, version: 0, nextRow: 0 };
    this.note(this.ledger.all().map(afresh));
    this.outbox.reset();
    this.membership.update({ cursor });
    return cursor;
  }

  private note(entries: Entry[]): void {
    for (const batch of chunk(entries, NOTE_BATCH)) this.ledger.put(...batch);
    this.outbox.touch(entries.map(({ id }) => id));
  }
}
