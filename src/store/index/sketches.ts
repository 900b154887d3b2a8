import { RowFile } from './row-file.ts';
import { SignRows, type StampedVector } from './sign-rows.ts';
import type { Scored, Stamp } from './stamp.ts';

export interface Embedded extends Stamp {
  /** In the order of `passagesOf`, each with the length of its text. */
  passages: { vector: Float32Array; length: number }[];
}

export const SKETCH_FILES = ['signs', 'bytes', 'passages'] as const;

/** Rescoring this many times the rows asked for, and this share of all, finds nearly all that an exact search would. */
const OVERSAMPLING = 6;
const RESCORED_SHARE = 1 / 800;

/** The mean of the passages. Longer ones count for more, or a bare "yes" would count as much as what it answers. */
export function wholeOf({ id, textHash, passages }: Embedded): StampedVector {
  const sum = new Float32Array(passages[0]?.vector.length ?? 0);
  for (const { vector, length } of passages) {
    const weight = Math.sqrt(length + 1);
    for (let index = 0; index < sum.length; index++) (sum[index] as number) += weight * (vector[index] as number);
  }
  return { id, textHash, vector: sum };
}

/**
 * Quantised vectors, searched without LanceDB. A capsule as a whole has one bit a dimension to be shortlisted by and
 * one byte a dimension to be rescored by. Each of its passages has the bits alone.
 */
export class Sketches {
  private readonly wholes: SignRows;
  private readonly bytes: RowFile;
  private readonly passages: SignRows;

  constructor(pathOf: (file: (typeof SKETCH_FILES)[number]) => string) {
    this.wholes = new SignRows(pathOf('signs'));
    this.bytes = new RowFile(pathOf('bytes'));
    this.passages = new SignRows(pathOf('passages'));
    const isTorn = !Number.isInteger(this.size) || this.bytes.bytes.length !== this.size * this.wholes.dimensions;
    if (isTorn || this.size === 0) this.clear();
  }

  get size(): number {
    return this.wholes.size;
  }

  /** Equals the rows of the table while the two agree. */
  get passageCount(): number {
    return this.passages.size;
  }

  /** Equals the size of the files, unless something else has changed them. */
  get fileBytes(): number {
    return this.wholes.fileBytes + this.bytes.bytes.length + this.passages.fileBytes;
  }

  stampAt(row: number): Stamp {
    return this.wholes.stampAt(row);
  }

  add(capsules: Embedded[]): void {
    const wholes = capsules.map(wholeOf);
    const width = wholes[0]?.vector.length ?? 0;
    const bytes = new Int8Array(wholes.length * width);
    for (const [row, { vector }] of wholes.entries()) bytes.set(scaledToBytes(vector), row * width);
    this.bytes.append(bytes);
    this.wholes.add(wholes);
    this.passages.add(
      capsules.flatMap(({ passages, ...stamp }) => passages.map(({ vector }) => ({ ...stamp, vector }))),
    );
  }

  clear(): void {
    for (const file of [this.passages, this.wholes, this.bytes]) file.clear();
  }

  /** The capsule of each of the closest passages, by signs alone: quick for a long list, and roughly ordered. */
  shortlist(query: Float32Array, limit: number): Stamp[] {
    return this.passages.scan(query, limit).map((row) => this.passages.stampAt(row));
  }

  /** Whole capsules by cosine with a query of unit length, best first. */
  nearest(query: Float32Array, limit: number): Scored[] {
    const { bytes } = this.bytes;
    return this.wholes
      .scan(query, limit * OVERSAMPLING + Math.floor(this.size * RESCORED_SHARE))
      .map((row) => ({ row, score: cosine(query, bytes, row * query.length) }))
      .sort((a, b) => b.score - a.score)
      .slice(0, limit)
      .map(({ row, score }) => ({ ...this.stampAt(row), score }));
  }
}

function scaledToBytes(vector: Float32Array): Float32Array {
  const scale = 127 / vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return vector.map((value) => Math.round(value * scale));
}

function cosine(unit: Float32Array, bytes: Int8Array, start: number): number {
  let product = 0;
  let squares = 0;
  for (let index = 0; index < unit.length; index++) {
    const value = bytes[start + index] as number;
    product += (unit[index] as number) * value;
    squares += value * value;
  }
  return product / Math.sqrt(squares || 1);
}
