import type { Logger } from 'pino';
import { messageOf, UserError } from '../../base/errors.ts';
import { inSlices } from '../../base/pace.ts';
import type { Models } from '../../inference/types.ts';
import type { CapsuleEntry } from '../../store/capsule-log.ts';
import {
  type KeywordHit,
  KeywordIndex,
  type KeywordOptions,
  type KeywordRow,
  keywordsOf,
  withUnindexed,
} from '../../store/index/keyword-index.ts';
import { lanceProblem, loadLance } from '../../store/index/load-lance.ts';
import { capsuleAt } from '../../store/index/stamp.ts';
import { type PassageHit, VectorIndex } from '../../store/index/vector-index.ts';
import type { Workspace } from '../../store/workspace.ts';
import { embedCapsules, lacksEmotion } from './embed-capsules.ts';
import { Follower } from './follower.ts';

export interface IndexerServices {
  models: Models;
  log: Logger;
  background: { run(stage: 'keywords' | 'enrich', name: string, work: () => unknown): void; stopping: AbortSignal };
}

/** A write to LanceDB costs about as much as reading 50 capsules, and this many are a few megabytes. */
const KEYWORD_BATCH = 500;
/** A second or two of the encoder's time: little to lose in a crash, and much beside one write. */
const VECTOR_BATCH = 32;
/** Enough to rebuild the keywords of some 10,000 capsules. */
const CATCH_UP_MS = 15_000;
/** A search reads this many capsules that the index lacks, as on a full disk, in about a second. */
const MOST_UNINDEXED = 1000;

/** Keeps a workspace's `lancedb` folder level with its capsules, in the background: keywords first, then vectors. */
export class Indexer {
  readonly keywordIndex: KeywordIndex;
  readonly vectorIndex: VectorIndex;
  readonly keywords: Follower;
  readonly vectors: Follower;

  constructor(
    readonly workspace: Workspace,
    private readonly services: IndexerServices,
  ) {
    const { capsules } = workspace;
    const { models, log } = services;
    this.keywordIndex = new KeywordIndex(workspace.path('lancedb'));
    this.vectorIndex = new VectorIndex(workspace.path('lancedb'), () => models.encoderId);
    this.keywords = new Follower({
      capsules,
      log,
      index: this.keywordIndex,
      batchSize: KEYWORD_BATCH,
      add: (entries) => this.addKeywords(entries),
    });
    this.vectors = new Follower({
      capsules,
      log,
      index: this.vectorIndex,
      batchSize: VECTOR_BATCH,
      add: (entries, fresh) => embedCapsules({ models, capsules, index: this.vectorIndex }, entries, fresh),
      incomplete: lacksEmotion,
    });
    capsules.onChange(() => {
      this.runKeywords();
      this.runVectors();
    });
  }

  /** Starts on whatever is unfinished. With nothing to do, it loads neither the log nor LanceDB nor a model. */
  wake(): void {
    if (!this.keywords.isLevel) this.runKeywords();
    if (!this.vectors.isLevel) this.runVectors();
  }

  /** Searches the keywords of every capsule, or throws: never only some of them. Rows may be stale. */
  async findKeywords(terms: string[], limit: number, options?: KeywordOptions): Promise<KeywordHit[]> {
    const search = (): Promise<KeywordHit[]> =>
      this.keywords.read(() => this.keywordIndex.search(terms, limit, options));
    let obstacle = await this.catchUp();
    let rows = await search();
    if (!obstacle && !this.keywords.isReady) {
      // The search itself found the index unreadable.
      obstacle = await this.catchUp();
      rows = await search();
    }
    if (!obstacle) return rows;
    const missing = await this.keywords.missing(MOST_UNINDEXED + 1);
    if (missing.length > MOST_UNINDEXED) {
      throw new UserError(`Search cannot run: the index of ${this.workspace.name} ${obstacle}`);
    }
    return withUnindexed(rows, await this.keywordRows(missing), terms, options);
  }

  /** Searches the passages embedded so far. Rows may be stale. */
  findPassages(query: Float32Array, limit: number, among?: string[]): Promise<PassageHit[]> {
    return this.vectors.read(() => this.vectorIndex.search(query, limit, among));
  }

  async reindex(): Promise<void> {
    // Nothing is thrown away that could not be built again.
    await loadLance();
    await Promise.all([this.keywords.reset(), this.vectors.reset()]);
    this.runKeywords();
    this.runVectors();
    while (!this.keywords.isReady) await this.keywords.step();
  }

  /** Removes every trace of the capsules that have left the log. */
  async erase(): Promise<void> {
    await Promise.all([this.keywords.purge(), this.vectors.purge()]);
    this.wake();
  }

  /** Indexes what is missing, even if that is everything. Says what stood in the way, if anything did. */
  private async catchUp(): Promise<string | undefined> {
    const deadline = performance.now() + CATCH_UP_MS;
    try {
      while (!this.keywords.isReady && performance.now() < deadline) await this.keywords.step();
    } catch (error) {
      if (lanceProblem()) throw error;
      this.services.log.warn({ err: error }, 'searching an index that is behind');
      return `cannot be written (${messageOf(error)}). Make room on the disk, or make the data home writable.`;
    }
    return this.keywords.isReady ? undefined : 'is still being built. `waymark daemon drain` waits for it.';
  }

  private keywordRows(entries: CapsuleEntry[]): Promise<KeywordRow[]> {
    return inSlices(entries, ({ id, textHash }) => {
      // One revised since the batch was chosen is left to the next batch, or its new text would get the old stamp.
      const capsule = capsuleAt(this.workspace.capsules, { id, textHash });
      return capsule ? [{ id, textHash, terms: keywordsOf(capsule) }] : [];
    });
  }

  private async addKeywords(entries: CapsuleEntry[]): Promise<boolean> {
    const rows = await this.keywordRows(entries);
    if (rows.length > 0) await this.keywordIndex.add(rows);
    return true;
  }

  private runKeywords(): void {
    this.run('keywords', 'index the keywords', async () => {
      if ((await this.keywords.step()) === 'behind') this.runKeywords();
      else this.run('enrich', 'compact the keywords', () => this.keywords.tidy());
    });
  }

  private runVectors(): void {
    this.run('enrich', 'index the vectors', async () => {
      const { models, background } = this.services;
      const isAble = !(await this.vectors.hasWork()) || (await models.load());
      const state = isAble ? await this.vectors.step() : 'blocked';
      if (state === 'behind') this.runVectors();
      else if (state === 'level') await this.vectors.tidy();
      // Work for an encoder that cannot be had waits for the next `wake`. After a passing fault it is tried again.
      else if (models.state !== 'unavailable' && !background.stopping.aborted) throw new Error('The encoder stopped.');
    });
  }

  private run(stage: 'keywords' | 'enrich', job: string, work: () => Promise<void>): void {
    this.services.background.run(stage, `${job} of ${this.workspace.name} (${this.workspace.id})`, work);
  }
}
