export type Framing = 'headers' | 'lines';

/** A message's bytes, or why some input could not be one. */
export type Frame = { body: Buffer } | { fault: 'malformed' | 'oversized'; reason: string };

export const MAX_MESSAGE_BYTES = 16 << 20;
/** Real headers are two short lines. */
const MAX_HEADER_LINE_BYTES = 8192;
const NEWLINE = 0x0a;

export function encodeFrame(message: unknown, framing: Framing): string {
  const json = JSON.stringify(message);
  return framing === 'lines' ? `${json}\n` : `Content-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}`;
}

/** Cuts a byte stream into messages. It never holds more than one, and finds its footing again after bad input. */
export class FrameReader {
  private parts: Buffer[] = [];
  private held = 0;
  /** Bytes of the current body still to come; undefined while reading lines. */
  private remaining: number | undefined;
  /** Whether the current line or body was refused, and is being thrown away as it comes. */
  private discarding = false;
  private contentLength: number | undefined;
  /** Whether bad input was reported and no good header has been seen since. */
  private lost = false;

  constructor(
    private readonly framing: Framing,
    private readonly maxBytes = MAX_MESSAGE_BYTES,
  ) {}

  *push(chunk: Buffer): Generator<Frame> {
    for (let rest = chunk; rest.length > 0 || this.remaining === 0; ) {
      rest = rest.subarray(
        this.remaining === undefined ? yield* this.readLine(rest) : yield* this.readBody(rest, this.remaining),
      );
    }
  }

  /** The last line may lack its line break; anything else left over was cut off. */
  *end(): Generator<Frame> {
    if (this.framing === 'lines') yield* this.push(Buffer.of(NEWLINE));
    else if (!this.discarding && (this.remaining !== undefined || this.take().toString().trim() !== '')) {
      yield* this.lose('the input ended inside a message');
    }
  }

  /** Each reader returns how many bytes it used. */
  private *readBody(bytes: Buffer, remaining: number): Generator<Frame, number> {
    const used = Math.min(remaining, bytes.length);
    this.hold(bytes.subarray(0, used));
    this.remaining = used < remaining ? remaining - used : undefined;
    if (this.remaining === undefined) {
      if (!this.discarding) yield { body: this.take() };
      this.discarding = false;
    }
    return used;
  }

  private *readLine(bytes: Buffer): Generator<Frame, number> {
    const end = bytes.indexOf(NEWLINE);
    this.hold(end < 0 ? bytes : bytes.subarray(0, end));
    if (this.framing === 'lines' && this.held > this.maxBytes) yield this.refuse();
    if (this.framing === 'headers' && this.held > MAX_HEADER_LINE_BYTES) {
      // Its end stays, as a good header may follow the rubbish with no line break between.
      this.hold(this.take().subarray(-MAX_HEADER_LINE_BYTES / 2));
      yield* this.lose('expected a Content-Length header');
    }
    if (end < 0) return bytes.length;
    const line = this.take();
    if (this.framing === 'headers') yield* this.readHeader(line.toString().trim());
    else if (line.some((byte) => byte > 0x20)) yield { body: line };
    if (this.framing === 'lines') this.discarding = false;
    return end + 1;
  }

  private *readHeader(line: string): Generator<Frame> {
    const length = /content-length: *(\d+)$/i.exec(line);
    if (length) {
      if (length.index > 0) yield* this.lose('expected a Content-Length header');
      this.contentLength = Number(length[1]);
      this.lost = false;
    } else if (line === '' && this.contentLength !== undefined) {
      this.remaining = this.contentLength;
      this.contentLength = undefined;
      if (this.remaining > this.maxBytes) yield this.refuse();
    } else if (line !== '' && !/^(?!content-length:)[\w-]+:/i.test(line)) {
      yield* this.lose('expected a Content-Length header; for one message a line, use --framing lines');
    }
  }

  private *lose(reason: string): Generator<Frame> {
    if (!this.lost) yield { fault: 'malformed', reason };
    this.lost = true;
  }

  private refuse(): Frame {
    this.take();
    this.discarding = true;
    return {
      fault: 'oversized',
      reason: `a message may have at most ${this.maxBytes} bytes (${this.maxBytes / 2 ** 20} MiB)`,
    };
  }

  private hold(bytes: Buffer): void {
    if (this.discarding) return;
    this.parts.push(bytes);
    this.held += bytes.length;
  }

  private take(): Buffer {
    const bytes = this.parts.length === 1 ? (this.parts[0] as Buffer) : Buffer.concat(this.parts);
    this.parts = [];
    this.held = 0;
    return bytes;
  }
}
