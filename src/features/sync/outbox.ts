import { setImmediate as nextTick } from 'node:timers/promises';
import { chunk } from 'es-toolkit';
import { hash } from '../../base/hash.ts';
import type { Leaving } from './api.ts';
import { keyOf, type Op } from './format.ts';
import type { Entry, Ledger } from './ledger.ts';
import type { Memory } from './memory.ts';
import { isForSharing, ownRecord } from './own-records.ts';

export interface Change {
  op: Op;
  key: string;
  body: string;
  leaving?: Leaving;
}

/** Records read and redacted between two turns of the event loop: about 10 ms. */
const SLICE = 50;
/** One commit. A store takes only a few commits a second, whatever their size. */
const BATCH = 2000;

/** Finds what the store lacks by comparing the logs with the ledger. After its first look, only at what changed. */
export class Outbox {
  /** The keys that may differ. Undefined until the first look. */
  private suspects: Set<string> | undefined;
  /** The rules and fixes as last seen. Their logs do not tell of changes, but are small and replace a revised record. */
  private seen = new Map<string, object>();

  constructor(
    private readonly memory: Memory,
    private readonly ledger: Ledger,
  ) {}

  touch(keys: string[]): void {
    for (const key of keys) this.suspects?.add(key);
  }

  reset(): void {
    this.suspects = undefined;
    this.seen.clear();
  }

  /** The changes in batches. A key stays a suspect until the ledger shows that the store has its change. */
  async *batches(): AsyncGenerator<Change[]> {
    const suspects = this.gather();
    const puts: Change[] = [];
    const removals: Change[] = [];
    for (const keys of chunk([...suspects], SLICE)) {
      const settled: Entry[] = [];
      for (const key of keys) {
        const change = this.changeOf(key, settled);
        if (!change) suspects.delete(key);
        else (change.op === 'put' ? puts : removals).push(change);
      }
      this.ledger.put(...settled);
      if (puts.length >= BATCH) yield puts.splice(0);
      await nextTick();
    }
    // Forgetting comes last, so that it also erases what the revisions before it have replaced.
    const rest = [
      ...puts,
      ...removals.sort((one, other) => Number(one.op === 'forget') - Number(other.op === 'forget')),
    ];
    yield* chunk(rest, BATCH);
  }

  /** Notes which records the store now has as they are here, before another member's version can hide that. */
  async settle(): Promise<{ hasUnsent: boolean }> {
    let hasUnsent = false;
    for await (const _unsent of this.batches()) hasUnsent = true;
    return { hasUnsent };
  }

  private gather(): Set<string> {
    const { workspace, rules, fixes } = this.memory;
    if (!this.suspects) {
      const own = [...workspace.capsules.entries.values()].filter(isForSharing).map(({ id }) => keyOf('capsule', id));
      const held = this.ledger
        .all()
        .filter(({ stamp, forget, capsuleId }) => stamp !== undefined || forget || capsuleId);
      this.suspects = new Set([...own, ...held.map(({ id }) => id)]);
    }
    const now = new Map<string, object>();
    for (const rule of rules.all()) now.set(keyOf('rule', rule.id), rule);
    for (const fix of fixes.all()) if (!fix.origin) now.set(keyOf('fix', fix.id), fix);
    this.touch([...now.keys(), ...this.seen.keys()].filter((key) => now.get(key) !== this.seen.get(key)));
    this.seen = now;
    return this.suspects;
  }

  private changeOf(key: string, settled: Entry[]): Change | undefined {
    const entry = this.ledger.get(key);
    if (entry?.forget) return entry.forget === 'owed' ? { op: 'forget', key, body: '' } : undefined;
    const own = ownRecord(this.memory, key);
    if (!own) return entry?.print && this.answersFor(entry) ? { op: 'withdraw', key, body: '' } : undefined;
    // Only a change made here is sent, so two homes that hold one record differently do not answer each other for ever.
    if (entry?.print && entry.stamp === own.stamp) return undefined;
    const leaving = own.prepare();
    if (!leaving) return undefined;
    const body = JSON.stringify(leaving.record);
    if (entry?.print !== hash(body)) return { op: 'put', key, body, leaving };
    settled.push({ ...entry, stamp: own.stamp });
    return undefined;
  }

  /** A member withdraws its own records, and anyone's rule that was said in a forgotten turn. */
  private answersFor({ stamp, capsuleId }: Entry): boolean {
    return stamp !== undefined || this.ledger.get(keyOf('capsule', capsuleId ?? ''))?.forget !== undefined;
  }
}
