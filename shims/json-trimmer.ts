import { DEPTH_LIMIT, PAYLOAD_LIMIT } from './shorten.ts';

/** What may be kept of a value, by how much is held already. The last step leaves room for the outermost fields. */
const ALLOWANCES = [
  { untilHeld: 6_000_000, charsAtEachEnd: PAYLOAD_LIMIT / 2, items: Number.POSITIVE_INFINITY },
  { untilHeld: 10_000_000, charsAtEachEnd: 4000, items: 200 },
];
const LAST_ALLOWANCE = { charsAtEachEnd: 500, items: 1 };
/** Only input that is not JSON gets this far, with no end to what lies between its punctuation. */
const MOST_HELD = 20_000_000;
/** More fields than any client's payload has. */
const OUTERMOST_ITEMS = 200;
/** A bracket or a comma stands for a value, which costs the parser as much as this many characters. */
const VALUE_WEIGHT = 32;

const STRING_BODY = /[^"\\]*(?:\\.[^"\\]*)*/sy;
const PUNCTUATION = /["[\]{},]/g;

/** Both ends of a JSON string's body, cut where no escape is split. */
function ends(body: string, chars: number): string {
  if (body.length <= 2 * chars + 1) return body;
  let headEnd = chars;
  const lastEscape = body.lastIndexOf('\\', chars - 1);
  if (lastEscape > chars - '\\u0000'.length) for (headEnd = lastEscape; body[headEnd - 1] === '\\'; ) headEnd--;
  let tailStart = body.length - chars;
  while (body[tailStart] === '\\' || body[tailStart] === '"') tailStart++;
  return `${body.slice(0, headEnd)}…${body.slice(tailStart)}`;
}

/**
 * Takes JSON of any size and depth as it arrives, and holds only what can be parsed in a hook's time: both ends of a
 * long string, the start of a long list, and nothing that lies too deep.
 */
export class JsonTrimmer {
  /** Whether the outermost object or array has been closed. */
  isWhole = false;
  /** Whether anything was left out. */
  isTrimmed = false;
  private readonly kept: string[] = [];
  private held = 0;
  private readonly open: { closer: string; items: number }[] = [];
  /** The string being read, without its quotes. */
  private body: string | undefined;
  /** A backslash that ended the last piece. */
  private carried = '';
  /** While the rest of a container is passed over, how many containers are open from that one inwards. */
  private skipped = 0;

  push(piece: string): void {
    const text = this.carried + piece;
    this.carried = '';
    for (let at = 0; at < text.length && !this.isWhole; )
      at = this.body === undefined ? this.readToPunctuation(text, at) : this.readString(text, at);
  }

  /** What was kept. Only input that had to be trimmed is closed where it broke off, since it may have run out of time. */
  text(): string {
    const kept = this.kept.join('');
    if (this.isWhole || !this.isTrimmed) return kept;
    const string = this.body === undefined || this.skipped > 0 ? '' : `"${this.body}"`;
    return kept + string + this.open.reduce((closers, { closer }) => closer + closers, '');
  }

  private get allowance(): typeof LAST_ALLOWANCE {
    return ALLOWANCES.find(({ untilHeld }) => this.held < untilHeld) ?? LAST_ALLOWANCE;
  }

  /** Each reader returns where it stopped. */
  private readString(text: string, from: number): number {
    STRING_BODY.lastIndex = from;
    STRING_BODY.test(text);
    const end = STRING_BODY.lastIndex;
    const isClosed = text[end] === '"';
    if (this.skipped === 0) this.body += text.slice(from, end);
    const { body = '' } = this;
    const { charsAtEachEnd } = this.allowance;
    // A cut copies the text, so a string that goes on is left to grow for a while first.
    if (isClosed || body.length > 4 * charsAtEachEnd) this.body = ends(body, charsAtEachEnd);
    this.isTrimmed ||= this.body?.length !== body.length;
    if (isClosed) {
      this.keep(`"${this.body}"`);
      this.body = undefined;
    } else this.carried = text.slice(end);
    return end + 1;
  }

  private readToPunctuation(text: string, from: number): number {
    PUNCTUATION.lastIndex = from;
    const at = PUNCTUATION.test(text) ? PUNCTUATION.lastIndex - 1 : text.length;
    if (at > from && this.held < MOST_HELD) this.keep(text.slice(from, at));
    const mark = text[at];
    if (mark === '"') this.body = '';
    else if (mark === ',') this.nextItem();
    else if (mark === '[' || mark === '{') this.enter(mark);
    else if (mark !== undefined) this.leave(mark);
    return at + 1;
  }

  private enter(opener: '[' | '{'): void {
    if (this.skipped > 0) {
      this.skipped++;
      return;
    }
    this.keep(opener, VALUE_WEIGHT);
    if (this.open.push({ closer: opener === '[' ? ']' : '}', items: 1 }) > DEPTH_LIMIT) this.skipRest();
  }

  private nextItem(): void {
    const container = this.open.at(-1);
    if (this.skipped > 0) return;
    const most = Math.max(this.allowance.items, this.open.length === 1 ? OUTERMOST_ITEMS : 0);
    if (container && ++container.items > most) this.skipRest();
    else this.keep(',', VALUE_WEIGHT);
  }

  private leave(closer: string): void {
    if (this.skipped > 0 && --this.skipped > 0) return;
    this.keep(closer);
    this.open.pop();
    this.isWhole = this.open.length === 0;
  }

  private skipRest(): void {
    this.skipped = 1;
    this.isTrimmed = true;
  }

  private keep(text: string, weight = text.length): void {
    if (this.skipped > 0) return;
    this.kept.push(text);
    this.held += weight;
  }
}
