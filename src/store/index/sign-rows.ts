import { RowFile } from './row-file.ts';
import { scanSigns, signWords, writeSigns } from './sign-scan.ts';
import type { Stamp } from './stamp.ts';

export interface StampedVector extends Stamp {
  vector: Float32Array;
}

/** A row starts with the id and the text's hash, 8 bytes each, and the vector's width. */
const HEAD_WORDS = 5;
const WIDTH_WORD = 4;

/** Vectors kept as one bit a dimension, which is enough to pick a shortlist. */
export class SignRows {
  private readonly file: RowFile;

  constructor(path: string) {
    this.file = new RowFile(path);
  }

  get dimensions(): number {
    return this.file.words[WIDTH_WORD] ?? 0;
  }

  /** Not a whole number if a crash tore the last row. */
  get size(): number {
    return this.fileBytes / 4 / this.stride;
  }

  get fileBytes(): number {
    return this.file.bytes.length;
  }

  stampAt(row: number): Stamp {
    const { buffer, byteOffset } = this.file.bytes;
    const hex = Buffer.from(buffer, byteOffset + row * this.stride * 4, 16).toString('hex');
    return { id: hex.slice(0, 16), textHash: hex.slice(16) };
  }

  add(rows: StampedVector[]): void {
    const stride = HEAD_WORDS + signWords(rows[0]?.vector.length ?? 0);
    const words = new Int32Array(rows.length * stride);
    for (const [row, { id, textHash, vector }] of rows.entries()) {
      Buffer.from(words.buffer).write(id + textHash, row * stride * 4, 16, 'hex');
      words[row * stride + WIDTH_WORD] = vector.length;
      writeSigns(vector, words, row * stride + HEAD_WORDS);
    }
    this.file.append(words);
  }

  clear(): void {
    this.file.clear();
  }

  /** The rows closest to a query, roughly ordered. */
  scan(query: Float32Array, limit: number): number[] {
    if (query.length !== this.dimensions) return [];
    return scanSigns(query, this.file.words, this.stride, Math.floor(this.size), limit);
  }

  private get stride(): number {
    return HEAD_WORDS + signWords(this.dimensions);
  }
}
