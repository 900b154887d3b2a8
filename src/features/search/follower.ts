import { writeFileSync } from 'node:fs';
import PQueue from 'p-queue';
import type { Logger } from 'pino';
import { messageOf } from '../../base/errors.ts';
import { OWNER_ONLY } from '../../base/files.ts';
import { readCache } from '../../store/cache.ts';
import type { CapsuleEntry, CapsuleLog } from '../../store/capsule-log.ts';
import type { IndexTable } from '../../store/index/index-table.ts';
import { lanceProblem } from '../../store/index/load-lance.ts';
import { entryAt, type Stamp } from '../../store/index/stamp.ts';

export interface FollowerOptions {
  capsules: CapsuleLog;
  index: { table: IndexTable; recipe: string; cacheBytes?: number; stamps(): AsyncIterable<Stamp[]> };
  log: Logger;
  batchSize: number;
  /** Indexes the `fresh` capsules and completes the rest. False when that cannot be done now. */
  add(entries: CapsuleEntry[], fresh: (entry: CapsuleEntry) => boolean): Promise<boolean>;
  /** Whether a capsule needs `add` even though it is indexed. */
  incomplete?(entry: CapsuleEntry): boolean;
}

/** Rows of old revisions are dropped when they reach this share of the current ones, so the cost stays linear. */
const STALE_SHARE = 0.25;
const FEW_STALE = 50;
/** A full, read-only or forbidden disk, as Node and LanceDB name them. The index is then sound, and must be kept. */
const DISK_TROUBLE = /\bE(?:NOSPC|DQUOT|ROFS|ACCES|PERM|MFILE|FBIG)\b|os error (?:13|24|27|28|30|69|112|122)\b/;

/**
 * Keeps one index level with a capsule log. It keeps no cursor that a crash could leave wrong: it asks the index what
 * it holds, and adds what the log's entries have beyond that.
 */
export class Follower {
  private readonly writer = new PQueue({ concurrency: 1 });
  /** The text hash under which each capsule is indexed. Undefined until the index has been asked. */
  private held: Map<string, string> | undefined;
  private readonly behind = new Set<string>();
  /** `behind` with the newest last, and perhaps with some that have left it. Undefined once it has gained any. */
  private queue: CapsuleEntry[] | undefined;
  private stale = 0;

  constructor(private readonly options: FollowerOptions) {
    options.capsules.onChange(({ put, removed }) => {
      for (const id of [...put.map(({ id }) => id), ...removed]) this.review(id);
    });
  }

  /** How many capsules are known to be missing from the index. */
  get owed(): number {
    return this.behind.size;
  }

  /** Whether the index was level with the log as it now is, judged without loading either. */
  get isLevel(): boolean {
    const { capsules, index } = this.options;
    if (!index.table.exists) return capsules.bytes === 0 || (this.held !== undefined && this.owed === 0);
    return index.table.follows(index.recipe) && readCache(index.table.sidecar('level') ?? '') === this.mark;
  }

  /** Whether a step would have anything to add. An index made another way is left as it is until that step. */
  async hasWork(): Promise<boolean> {
    if (this.isLost) return true;
    if (!this.held) await this.change(() => this.survey());
    return this.owed > 0;
  }

  /** Up to `most` of the capsules that the index lacks. */
  async missing(most: number): Promise<CapsuleEntry[]> {
    if (!this.held) await this.change(() => this.survey());
    return this.next(most);
  }

  /** Indexes one batch, and says how things stand. */
  step(): Promise<'level' | 'behind' | 'blocked'> {
    return this.change(async () => {
      const held = await this.survey();
      const { capsules, batchSize, add, index } = this.options;
      const batch = this.next(batchSize);
      const fresh = ({ id, textHash }: CapsuleEntry): boolean => held.get(id) !== textHash;
      if (batch.length > 0 && !(await add(batch, fresh))) return 'blocked';
      for (const entry of batch) {
        if (held.has(entry.id) && fresh(entry)) this.stale++;
        if (entryAt(capsules, entry)) held.set(entry.id, entry.textHash);
        this.review(entry.id);
      }
      if (this.owed > 0) {
        await index.table.compact(false);
        return 'behind';
      }
      const level = index.table.sidecar('level');
      if (level) writeFileSync(level, JSON.stringify(this.mark), { mode: OWNER_ONLY });
      return 'level';
    });
  }

  /** Upkeep for when the index is level: compaction, and dropping the rows of old revisions. */
  async tidy(): Promise<void> {
    if (this.stale > Math.max(FEW_STALE, (this.held?.size ?? 0) * STALE_SHARE)) await this.purge();
    else await this.change(() => this.options.index.table.compact(this.owed === 0));
  }

  /** Leaves no byte on disk of what the log no longer holds. */
  purge(): Promise<void> {
    return this.change(async () => {
      this.held = undefined;
      await this.options.index.table.rewrite((stamp) => entryAt(this.options.capsules, stamp) !== undefined);
      await this.survey();
    }).catch((error) => {
      // Without LanceDB the rows cannot be sorted out, but they can all go.
      if (!lanceProblem()) throw error;
      return this.reset();
    });
  }

  /** Throws the index away, to be built again by further steps. */
  reset(): Promise<void> {
    return this.writer.add(() => this.clear());
  }

  /** Runs a search. One that fails may have met a compaction; if it fails undisturbed too, the index is thrown away. */
  read<Result>(search: () => Promise<Result>): Promise<Result> {
    return search().catch(() => this.change(search));
  }

  /** Whether searches can go ahead without a step, which might have to wait for a compaction. */
  get isReady(): boolean {
    return this.held !== undefined && this.owed === 0 && !this.isLost;
  }

  private get mark(): string {
    return `${this.options.capsules.bytes} ${this.options.index.cacheBytes ?? 0}`;
  }

  private get isLost(): boolean {
    const { table, recipe } = this.options.index;
    return table.exists && !table.follows(recipe);
  }

  private change<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.writer.add(async () => {
      try {
        return await work();
      } catch (error) {
        this.held = undefined;
        if (lanceProblem() || DISK_TROUBLE.test(messageOf(error)) || !this.options.index.table.exists) throw error;
        this.options.log.warn({ err: error }, 'the index is unreadable, and is being built again');
        this.clear();
        return work();
      }
    });
  }

  private clear(): void {
    this.options.index.table.clear();
    this.held = undefined;
  }

  private async survey(): Promise<Map<string, string>> {
    if (this.isLost) this.clear();
    if (this.held) return this.held;
    const { capsules, index } = this.options;
    const held = new Map<string, string>();
    this.stale = 0;
    index.table.sweep();
    for await (const stamps of index.stamps()) {
      for (const stamp of stamps) {
        const entry = entryAt(capsules, stamp);
        if (entry) held.set(entry.id, entry.textHash);
        else this.stale++;
      }
    }
    this.held = held;
    this.behind.clear();
    for (const id of capsules.entries.keys()) this.review(id);
    return held;
  }

  /** The newest first: they are the likeliest to be asked for while a long history is still being indexed. */
  private next(size: number): CapsuleEntry[] {
    const { entries } = this.options.capsules;
    this.queue ??= [...this.behind].flatMap((id) => entries.get(id) ?? []).sort((a, b) => a.tsMs - b.tsMs);
    const batch: CapsuleEntry[] = [];
    while (batch.length < size) {
      const { id } = this.queue.pop() ?? {};
      if (id === undefined) break;
      const entry = entries.get(id);
      if (entry && this.behind.has(id)) batch.unshift(entry);
    }
    // A log that turns out to be damaged loses entries without telling.
    if (batch.length < size) for (const id of this.behind) if (!entries.has(id)) this.behind.delete(id);
    this.queue.push(...batch);
    return batch;
  }

  private review(id: string): void {
    const entry = this.options.capsules.entries.get(id);
    const isBehind = entry && (this.held?.get(id) !== entry.textHash || this.options.incomplete?.(entry));
    if (isBehind && !this.behind.has(id)) this.queue = undefined;
    if (isBehind) this.behind.add(id);
    else this.behind.delete(id);
  }
}
