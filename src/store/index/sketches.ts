import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { OWNER_ONLY } from '../../base/files.ts';
import { scanSigns, signWords, writeSigns } from './sign-scan.ts';
import type { Scored, Stamp } from './stamp.ts';

/** A capsule's one vector, made from that many passages. */
export interface Sketch extends Stamp {
  vector: Float32Array;
  passages: number;
}

/** A record starts with the id and the text's hash, 8 bytes each, then the passage count and the vector's width. */
const HEAD_WORDS = 5;
const COUNTS_WORD = 4;
/** Rescoring this many times the rows asked for finds nearly all that an exact search would. */
const OVERSAMPLING = 12;

/**
 * A quantised vector for each capsule, searched without LanceDB. One bit a dimension picks a shortlist, which is
 * rescored with one byte a dimension. Both are held in memory, and in append-only files that are only caches.
 */
export class Sketches {
  private words: Int32Array = new Int32Array(0);
  private bytes: Int8Array = new Int8Array(0);
  private rows = 0;
  private dimensions = 0;

  constructor(
    private readonly signsPath: string,
    private readonly bytesPath: string,
  ) {
    if (!existsSync(signsPath) || !existsSync(bytesPath)) return;
    const file = readFileSync(signsPath);
    const words = new Int32Array(file.buffer, file.byteOffset, file.length >> 2);
    this.dimensions = (words[COUNTS_WORD] ?? 0) >>> 16;
    const rows = file.length / 4 / this.stride;
    const bytes = readFileSync(bytesPath);
    if (!Number.isInteger(rows) || bytes.length !== rows * this.dimensions) return;
    this.words = words;
    this.bytes = new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
    this.rows = rows;
  }

  /** Equals the rows of the table while the two agree. */
  get passages(): number {
    let sum = 0;
    for (let row = 0; row < this.rows; row++) sum += (this.words[row * this.stride + COUNTS_WORD] as number) & 0xffff;
    return sum;
  }

  get size(): number {
    return this.rows;
  }

  stampAt(row: number): Stamp {
    const hex = Buffer.from(this.words.buffer, this.words.byteOffset + row * this.stride * 4, 16).toString('hex');
    return { id: hex.slice(0, 16), textHash: hex.slice(16) };
  }

  add(sketches: Sketch[]): void {
    this.dimensions = sketches[0]?.vector.length ?? this.dimensions;
    const { stride, dimensions } = this;
    const words = new Int32Array(sketches.length * stride);
    const bytes = new Int8Array(sketches.length * dimensions);
    for (const [row, { id, textHash, vector, passages }] of sketches.entries()) {
      Buffer.from(words.buffer).write(id + textHash, row * stride * 4, 16, 'hex');
      words[row * stride + COUNTS_WORD] = (dimensions << 16) | passages;
      writeSigns(vector, words, row * stride + HEAD_WORDS);
      const scale = 127 / vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
      bytes.set(
        vector.map((value) => Math.round(value * scale)),
        row * dimensions,
      );
    }
    appendFileSync(this.bytesPath, new Uint8Array(bytes.buffer), { mode: OWNER_ONLY });
    appendFileSync(this.signsPath, new Uint8Array(words.buffer), { mode: OWNER_ONLY });

    this.words = extended(Int32Array, this.words, this.rows * stride, words);
    this.bytes = extended(Int8Array, this.bytes, this.rows * dimensions, bytes);
    this.rows += sketches.length;
  }

  clear(): void {
    for (const path of [this.signsPath, this.bytesPath]) rmSync(path, { force: true });
    this.rows = 0;
  }

  /** By signs alone: quick for a long list, and roughly ordered. */
  shortlist(query: Float32Array, limit: number): Stamp[] {
    return this.scan(query, limit).map((row) => this.stampAt(row));
  }

  /** By cosine with a query of unit length, best first. */
  nearest(query: Float32Array, limit: number): Scored[] {
    return this.scan(query, limit * OVERSAMPLING)
      .map((row) => ({ row, score: cosine(query, this.bytes, row * this.dimensions) }))
      .sort((a, b) => b.score - a.score)
      .slice(0, limit)
      .map(({ row, score }) => ({ ...this.stampAt(row), score }));
  }

  private get stride(): number {
    return HEAD_WORDS + signWords(this.dimensions);
  }

  private scan(query: Float32Array, limit: number): number[] {
    return query.length === this.dimensions ? scanSigns(query, this.words, this.stride, this.rows, limit) : [];
  }
}

/** Writes `more` after the `used` part of an array, or of a copy with room to spare. */
function extended<Numbers extends Int8Array | Int32Array>(
  Kind: new (length: number) => Numbers,
  array: Numbers,
  used: number,
  more: Numbers,
): Numbers {
  const needed = used + more.length;
  const roomy = needed <= array.length ? array : new Kind(Math.ceil(needed * 1.25));
  if (roomy !== array) roomy.set(array);
  roomy.set(more, used);
  return roomy;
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
