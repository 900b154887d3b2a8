import { looksGenerated, MASK } from './mask.ts';

const MARKER = /(-{4,5} ?(?:BEGIN|END) [A-Z\d ]{0,32}PRIVATE KEY[A-Z ]{0,8}-{4,5}|Private-Lines: \d{1,3})/;
/** What parts the lines of a key in a file, a string, a diff, a comment or a numbered listing. */
const BREAK = /(?:\\{1,2}[nr]|[\s"'`,>#*|+\\→-]|\d{1,5}(?=[\t→])){1,40}/.source;
const BASE64 = '[A-Za-z\\d+/=]';
/** Keys are wrapped at 64 characters or more. The last line, or one that was cut, may have any length. */
const LINES = new RegExp(`(${BASE64}{40,})(?:${BREAK}${BASE64}{40,}){0,400}(?:(${BREAK})(${BASE64}+))?`, 'g');
const AT_START = new RegExp(`^(${BREAK})((?:${BASE64}{4,39}(?:\\r?\\n|$|(?!${BASE64}))){1,400})`);
const AT_END = new RegExp(`(?<!${BASE64})${BASE64}{4,39}(?=(?:\\\\[nr]|\\s){1,40}$)`);
const ONLY_LINES = /^(?:\r?\n|\\[nr])[A-Za-z\d+/=\\\r\n]{4,}$/;
const WHOLE_BLOCK = /-{4,5} ?BEGIN [A-Z\d ]{1,52}-{4,5}\s*\[redacted\](?:\s*-{4,5} ?END [A-Z\d ]{1,52}-{4,5})?/g;

function isPieceOfKey(piece: string): boolean {
  return looksGenerated(piece) || /=$|^MI[GHI]/.test(piece);
}

function maskBody(body: string, isAfterStart: boolean, isBeforeEnd: boolean): string {
  if (isAfterStart && isBeforeEnd && ONLY_LINES.test(body)) return MASK;
  let clean = body.replace(LINES, (whole, first: string, gap = '', last = '') => {
    // A long path has the same characters, but not so many capitals.
    if (!looksGenerated(first) && first.replace(/[^A-Z]/g, '').length < first.length / 4) return whole;
    return isPieceOfKey(last) ? MASK : MASK + gap + last;
  });
  if (isAfterStart) {
    clean = clean.replace(AT_START, (whole, gap: string, piece: string) =>
      isPieceOfKey(piece) ? gap + MASK + (piece.endsWith('\n') ? '\n' : '') : whole,
    );
  }
  return isBeforeEnd ? clean.replace(AT_END, (piece) => (isPieceOfKey(piece) ? MASK : piece)) : clean;
}

/** Masks the lines of a key after its header or before its footer. Either may be missing, and words around them stay. */
export function maskPrivateKeys(text: string): string {
  const pieces = text.split(MARKER);
  if (pieces.length === 1) return text;
  const masked = pieces.map((piece, at) => {
    const isAfterStart = /BEGIN|Lines/.test(pieces[at - 1] ?? '');
    const isBeforeEnd = /END /.test(pieces[at + 1] ?? '');
    return at % 2 === 0 && (isAfterStart || isBeforeEnd) ? maskBody(piece, isAfterStart, isBeforeEnd) : piece;
  });
  return masked.join('').replace(WHOLE_BLOCK, MASK);
}
