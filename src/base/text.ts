// The page shares this file, so it imports nothing of Node's.

export { day, plural } from './amounts.ts';

const CUT_MARK = '\n[…]\n';

/** Moves an index back by one when it falls between the two halves of a character. */
function boundary(text: string, index: number): number {
  const code = text.charCodeAt(index);
  return code >= 0xdc00 && code <= 0xdfff ? index - 1 : index;
}

/** Shortens a text to `limit` by cutting out its middle: requests and errors show at the two ends. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor((limit - CUT_MARK.length - 1) / 2);
  return text.slice(0, boundary(text, half)) + CUT_MARK + text.slice(boundary(text, text.length - half));
}

/** Shortens a text to `limit` by cutting off its end. */
export function truncate(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, boundary(text, limit - 1)).trimEnd()}…`;
}

/** A terminal's commands, as ECMA-48 frames them: a string with its terminator, a control sequence, or a short escape. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for.
const ESCAPES = /\x1b\][^\x07\x1b\x9c]*(?:\x07|\x1b\\|\x9c)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]/g;

/** Removes escape sequences, control characters and direction overrides, keeping line breaks and tabs. */
export function printable(text: string): string {
  return text.replace(ESCAPES, '').replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** Code, or a string in quotation marks. Every character in it counts. */
const LITERAL = /`[^`\n\u2028\u2029]{1,200}`|(?<!\w)(?:"[^"\n\u2028\u2029]{1,200}"|'[^'\n\u2028\u2029]{1,200}')(?!\w)/;

/** Makes a replacer that leaves literals as they are. A group of `pattern` is numbered one higher. */
function outsideLiterals(pattern: RegExp, replace: (...groups: string[]) => string): (text: string) => string {
  const either = new RegExp(`(${LITERAL.source})|${pattern.source}`, 'g');
  return (text) => text.replace(either, (_, literal: string | undefined, ...groups) => literal ?? replace(...groups));
}

const singleSpaced = outsideLiterals(/\s+/, () => ' ');

export function oneLine(text: string, limit = Number.POSITIVE_INFINITY): string {
  const shown = printable(text).trim();
  return truncate(/\s\s|[^\S ]/.test(shown) ? singleSpaced(shown) : shown, limit);
}

// Asterisks are emphasis only in pairs around words: `1024**2`, `***1234` and globs keep theirs.
const withoutBold = outsideLiterals(
  /(?<![\w*/\\)\]])(?<marks>\*{2,3})(?![\s*/.,)])((?:`[^`\n]{1,200}`|[^*`\n]|(?<=\w)\*{1,2}(?=\w)){1,600}?)(?<![\s/(])\k<marks>(?![\w*/])/,
  (_, words = '') => words,
);
// One word between single asterisks may be a pattern, unless it is one that people stress.
const withoutItalics = outsideLiterals(
  /(?<![^\s(])\*(not|never|always|only|all|must|[A-Za-z]+(?: [A-Za-z']+){1,30}[.:]?)\*(?![\w*/]|\.\w)/,
  (words = '') => words,
);
const withoutLinks = outsideLiterals(
  /(?<![\w\])])\[([^[\]\n]{1,100})\]\((?=[^()\s]{0,300}[/.#])[^()\s]{1,300}\)/,
  (label = '') => label,
);
const withPlainContractions = outsideLiterals(/(?<=\w)’(?=(?:t|s|d|m|ll|re|ve)\b)/, () => "'");

/** Prose without Markdown's emphasis and link targets. Each pattern runs only where a quick look finds its mark. */
export function withoutMarkup(markdown: string): string {
  let text = markdown;
  if (text.includes('*')) text = withoutItalics(withoutBold(text));
  if (text.includes('](')) text = withoutLinks(text);
  return text.includes('’') ? withPlainContractions(text) : text;
}
