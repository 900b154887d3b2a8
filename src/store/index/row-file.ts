import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { OWNER_ONLY } from '../../base/files.ts';

/** Room for the rows of a long day, so that a large file is not copied for each of them. */
const GROWTH = 1.125;

/** An append-only file of numbers that is only a cache, and is held in memory whole. */
export class RowFile {
  /** Longer than `length`, so that appending seldom copies. */
  private held: Uint8Array;
  private length: number;

  constructor(private readonly path: string) {
    this.held = existsSync(path) ? readFileSync(path) : new Uint8Array(0);
    this.length = this.held.length;
  }

  get bytes(): Int8Array {
    return new Int8Array(this.held.buffer, this.held.byteOffset, this.length);
  }

  get words(): Int32Array {
    return new Int32Array(this.held.buffer, this.held.byteOffset, this.length >> 2);
  }

  append({ buffer }: Int8Array | Int32Array): void {
    const more = new Uint8Array(buffer);
    appendFileSync(this.path, more, { mode: OWNER_ONLY });
    if (this.length + more.length > this.held.length) {
      const grown = new Uint8Array(Math.ceil((this.length + more.length) * GROWTH));
      grown.set(this.held);
      this.held = grown;
    }
    this.held.set(more, this.length);
    this.length += more.length;
  }

  clear(): void {
    rmSync(this.path, { force: true });
    this.length = 0;
  }
}
