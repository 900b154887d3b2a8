/** Above an entry with several pasted images, which is the largest that clients write. */
const LINE_LIMIT = 32 * 1024 * 1024;
export const CHUNK_BYTES = 1024 * 1024;
const NEWLINE = 0x0a;

/** Cuts bytes into lines, holding back a last line that has not ended. A line over the limit comes out as null. */
export class LineCutter {
  private readonly decoder = new TextDecoder();
  private held: Buffer[] = [];
  private heldBytes = 0;

  *cut(chunk: Buffer): Generator<string | null> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.hold(chunk.subarray(start, end));
      yield this.rest();
      start = end + 1;
    }
    this.hold(chunk.subarray(start));
  }

  /** Gives up what is held, as a line. */
  rest(): string | null {
    const [first, second] = this.held;
    const line = this.heldBytes > LINE_LIMIT ? null : this.decoder.decode(second ? Buffer.concat(this.held) : first);
    this.held = [];
    this.heldBytes = 0;
    return line;
  }

  private hold(bytes: Buffer): void {
    this.heldBytes += bytes.length;
    if (this.heldBytes > LINE_LIMIT) this.held = [];
    else this.held.push(bytes);
  }
}
