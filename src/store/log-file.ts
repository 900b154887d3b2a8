import {
  closeSync,
  existsSync,
  fdatasyncSync,
  fstatSync,
  openSync,
  readSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, UserError } from '../base/errors.ts';
import { makePrivateFolder, OWNER_ONLY, replaceFile, syncFolder } from '../base/files.ts';
import { plural } from '../base/text.ts';
import { decodeLine, encodeLine, type Line, NEWLINE, type Span, splitLines } from './lines.ts';

const READ_BYTES = 1 << 20;

export interface Appending {
  /** False leaves the flush to the system: the records then survive a crash of the process, but not a power cut. */
  flush?: boolean;
}

/** An append-only file of JSON lines. A torn or damaged line costs only itself. */
export class LogFile<T extends object> {
  private damaged = 0;
  private newer = 0;

  constructor(readonly path: string) {}

  get size(): number {
    return statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
  }

  get isDamaged(): boolean {
    return this.damaged > 0;
  }

  /** Returns once the records are on disk, or throws having added none of them. */
  append(records: T[], { flush = true }: Appending = {}): Span[] {
    if (records.length === 0) return [];
    try {
      return this.write(records.map(encodeLine), flush);
    } catch (cause) {
      const remedy = 'Check that the disk has room and is writable';
      throw new UserError(`Could not write ${this.path} (${messageOf(cause)}). ${remedy}.`, { cause });
    }
  }

  *scan(fromByte = 0): Generator<{ record: T } & Span> {
    this.damaged = 0;
    this.newer = 0;
    for (const { bytes, offset } of this.lines(fromByte)) {
      const record = decodeLine<T>(bytes);
      if (record === 'damaged' || record === 'newer') this[record]++;
      else if (record !== 'blank') yield { record, offset, length: bytes.length };
    }
  }

  readAt({ offset, length }: Span): T | undefined {
    const record = decodeLine<T>(this.bytesAt(offset, length));
    return typeof record === 'string' ? undefined : record;
  }

  bytesAt(offset: number, length: number): Buffer {
    if (!existsSync(this.path)) return Buffer.alloc(0);
    const fd = openSync(this.path, 'r');
    try {
      const bytes = Buffer.allocUnsafe(length);
      return bytes.subarray(0, readSync(fd, bytes, 0, length, offset));
    } finally {
      closeSync(fd);
    }
  }

  /**
   * Replaces the file with what `edit` makes of each record. Lines of a newer format stay. Damaged lines go,
   * since they may hold the very text being erased.
   */
  rewrite(edit: (record: T, offset: number) => T | undefined, extra: T[] = []): void {
    const lines = this.lines(0);
    function* kept(): Generator<Buffer> {
      for (const { bytes, offset } of lines) {
        const record = decodeLine<T>(bytes);
        const edited = typeof record === 'string' ? undefined : edit(record, offset);
        if (record === 'newer' || edited === record) yield Buffer.concat([bytes, Buffer.of(NEWLINE)]);
        else if (edited) yield encodeLine(edited);
      }
      for (const record of extra) yield encodeLine(record);
    }
    replaceFile(this.path, kept());
    this.damaged = 0;
    this.newer = 0;
  }

  problems(): string[] {
    return [
      this.damaged > 0 && `${this.path}: skipped ${plural(this.damaged, 'damaged line')}. The rest is in use.`,
      this.newer > 0 &&
        `${this.path}: skipped ${plural(this.newer, 'record')} from a newer Waymark. Upgrade to read them.`,
    ].filter((problem) => problem !== false);
  }

  private lines(fromByte: number): Generator<Line> {
    return splitLines(this.chunks(fromByte), fromByte);
  }

  private *chunks(fromByte: number): Generator<Buffer> {
    const end = this.size;
    for (let at = fromByte; at < end; at += READ_BYTES) yield this.bytesAt(at, Math.min(READ_BYTES, end - at));
  }

  private write(lines: Buffer[], flush: boolean): Span[] {
    const isNew = !existsSync(this.path);
    if (isNew) makePrivateFolder(dirname(this.path));
    const fd = openSync(this.path, 'a+', OWNER_ONLY);
    const { size } = fstatSync(fd);
    try {
      const last = Buffer.of(NEWLINE);
      if (size > 0) readSync(fd, last, 0, 1, size - 1);
      const mend = last[0] === NEWLINE ? [] : [Buffer.of(NEWLINE)];
      writeFileSync(fd, Buffer.concat([...mend, ...lines]));
      if (flush) fdatasyncSync(fd);
      if (isNew) syncFolder(dirname(this.path));
      let end = size + mend.length;
      return lines.map(({ length }) => {
        end += length;
        return { offset: end - length, length: length - 1 };
      });
    } catch (error) {
      // By its path, since Windows refuses to cut a file through a handle that appends.
      truncateSync(this.path, size);
      throw error;
    } finally {
      closeSync(fd);
    }
  }
}
