import { statSync } from 'node:fs';
import { setImmediate as nextTick } from 'node:timers/promises';
import { sumBy } from 'es-toolkit';
import { IndexTable, stampsIn } from './index-table.ts';
import { type Embedded, SKETCH_FILES, Sketches } from './sketches.ts';
import type { Scored, Stamp } from './stamp.ts';

export interface PassageHit extends Scored {
  passage: number;
  /** Of the passage's text. */
  length: number;
}

/** Stamps are handed over this many at a time, a few milliseconds' work. */
const STAMPS_PER_SLICE = 4096;

/** A LanceDB row for each passage, and beside them a sketch of each capsule for searches that must be quick. */
export class VectorIndex {
  readonly table: IndexTable;
  private loaded: { path: string; sketches: Sketches } | undefined;

  constructor(
    folder: string,
    private readonly encoderId: () => string,
  ) {
    this.table = new IndexTable(folder, 'vectors');
  }

  /** Raise the number when the passages of a capsule change. */
  get recipe(): string {
    return `passages 1, encoder ${this.encoderId()}`;
  }

  /** Whether there are vectors, and of the present encoder. */
  get isUsable(): boolean {
    return this.table.follows(this.recipe);
  }

  /** Reading them does not load LanceDB. */
  get sketches(): Sketches | undefined {
    const path = this.table.sidecar('');
    if (!path || !this.isUsable) return undefined;
    if (this.loaded?.path !== path) this.loaded = { path, sketches: new Sketches((file) => path + file) };
    return this.loaded.sketches;
  }

  /** The size of the sketches on disk, by which their loss is noticed without reading them. */
  get cacheBytes(): number {
    const sizeOf = (extension: string): number =>
      statSync(this.table.sidecar(extension) ?? '', { throwIfNoEntry: false })?.size ?? 0;
    return sumBy(SKETCH_FILES, sizeOf);
  }

  /** Also makes the sketches again, from the table, if a crash or a rewrite has parted the two. */
  async *stamps(): AsyncGenerator<Stamp[]> {
    if (this.loaded?.sketches.fileBytes !== this.cacheBytes) this.loaded = undefined;
    const { sketches } = this;
    if (!sketches) return;
    if (sketches.passageCount !== (await this.table.count())) {
      sketches.clear();
      for await (const capsules of this.stored()) sketches.add(capsules);
    }
    for (let start = 0; start < sketches.size; start += STAMPS_PER_SLICE) {
      const length = Math.min(STAMPS_PER_SLICE, sketches.size - start);
      yield Array.from({ length }, (_, index) => sketches.stampAt(start + index));
      await nextTick();
    }
  }

  async add(capsules: Embedded[]): Promise<void> {
    const rows = capsules.flatMap(({ id, textHash, passages }) =>
      passages.map(({ vector, length }, passage) => ({ id, textHash, passage, length, vector })),
    );
    const width = rows[0]?.vector.length ?? 0;
    const values = new Float32Array(rows.length * width);
    for (const [row, { vector }] of rows.entries()) values.set(vector, row * width);
    await this.table.append(this.recipe, {
      id: rows.map(({ id }) => id),
      textHash: rows.map(({ textHash }) => textHash),
      passage: Uint32Array.from(rows, ({ passage }) => passage),
      length: Uint32Array.from(rows, ({ length }) => length),
      vector: { width, values },
    });
    this.sketches?.add(capsules);
  }

  /** The passages closest to a unit vector, exactly, by cosine: of all capsules, or of those `among`. */
  async search(query: Float32Array, limit: number, among?: string[]): Promise<PassageHit[]> {
    const table = this.isUsable ? await this.table.open() : undefined;
    if (!table || among?.length === 0) return [];
    const search = table
      .vectorSearch(query)
      .distanceType('dot')
      .select(['id', 'textHash', 'passage', 'length', '_distance']);
    if (among) search.where(`id IN (${among.map((id) => `'${id.replaceAll("'", "''")}'`).join()})`);
    const rows = await search.limit(limit).toArray();
    return rows.map(({ id, textHash, passage, length, _distance }) => ({
      id,
      textHash,
      passage,
      length,
      score: 1 - _distance,
    }));
  }

  /** The table's capsules with their passages, a page at a time. */
  async *stored(): AsyncGenerator<Embedded[]> {
    const capsules: Embedded[] = [];
    for await (const page of this.table.pages()) {
      const [passage, length, vector] = ['passage', 'length', 'vector'].map((name) => page.getChild(name));
      for (const [row, stamp] of stampsIn(page).entries()) {
        if (passage?.get(row) === 0) capsules.push({ ...stamp, passages: [] });
        capsules.at(-1)?.passages.push({ vector: vector?.get(row).toArray(), length: length?.get(row) });
      }
      // The last capsule may go on in the next page.
      yield capsules.splice(0, capsules.length - 1);
    }
    yield capsules;
  }
}
