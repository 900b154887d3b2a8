/** The version of every stored record, written as its `v`. */
export const FORMAT = 1;
export const NEWLINE = 0x0a;

/** Where a line lies in its file, without its line break. */
export interface Span {
  offset: number;
  length: number;
}

export interface Line {
  bytes: Buffer;
  offset: number;
}

export function encodeLine(record: object): Buffer {
  return Buffer.from(`${JSON.stringify({ v: FORMAT, ...record })}\n`);
}

export function decodeLine<T>(bytes: Buffer): T | 'blank' | 'damaged' | 'newer' {
  const text = bytes.toString().trim();
  if (text === '') return 'blank';
  try {
    const { v, ...record } = JSON.parse(text);
    if (typeof v !== 'number') return 'damaged';
    return v > FORMAT ? 'newer' : record;
  } catch {
    return 'damaged';
  }
}

export function* splitLines(chunks: Iterable<Buffer>, firstOffset = 0): Generator<Line> {
  let offset = firstOffset;
  let rest: Buffer = Buffer.alloc(0);
  for (const chunk of chunks) {
    rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
      yield { bytes: rest.subarray(0, end), offset };
      offset += end + 1;
      rest = rest.subarray(end + 1);
    }
  }
  if (rest.length > 0) yield { bytes: rest, offset };
}
