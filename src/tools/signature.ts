import { hash } from '../base/hash.ts';
import { oneLine } from '../base/text.ts';
import type { Failure } from '../protocol/tool-call.ts';

/** Enough of a message to tell one error from another, and to quote in a note. */
const MESSAGE_LIMIT = 200;

/** The type of a failure about which the output says no more than that it happened. */
export const UNSPECIFIC = 'Failure';

/** What differs between two runs that did the same. */
const VOLATILE = new RegExp(
  [
    String.raw`\b\d{4}[-/]\d\d[-/]\d\d[T ]\d\d[:_]\d\d[\d:._]{0,14}(?:Z|[+-]\d\d:?\d\d)?`,
    String.raw`\b\d{1,2}:\d\d:\d\d(?:[.,]\d{1,9})?`,
    String.raw`\b(?:\d{1,4}m ?)?\d{1,9}(?:\.\d{1,9})? ?(?:[nµum]?s|sec(?:ond)?s?|min(?:ute)?s?|milliseconds)\b`,
    String.raw`\b0x[\da-f]{4,16}\b|@[\da-f]{6,8}\b`,
    String.raw`\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b`,
    String.raw`\b(?:pid|process|goroutine|thread|node|seed|shellId|duration_ms|time|elapsed)[ :="#]{1,3}\d[\d.]{0,15}`,
    String.raw`(?<!\S)\[\d{4,7}\](?= \w)|\[\d{4,7}\](?=: )|==\d{1,8}==|' \(\d{1,8}\)`,
    String.raw`(?:localhost|127\.0\.0\.1):\d{5}\b`,
    String.raw`\b(?:tmp[\w-]{6,12}|pytest-\d{1,6})\b`,
  ].join('|'),
  'gi',
);
const FOLDERS = /(?<![\w.@~/\\-])(?:[A-Za-z]:)?[\w.@~-]*(?:[/\\]+[\w.@~-]+)+/g;
const POSITION =
  /(?<=\.[A-Za-z+]{1,6})(?::\[?\d+(?:[:,]\d+)?\]?|\(\d+(?:, ?\d+)?\))|\b(?:line|column|col) \d+|^\d+:\d+ /gi;
const TYPES = [
  /\b(?:TS|CS|E|C|LNK)\d{4,5}\b/,
  /\b[A-Z]\w*(?:Error|Exception)\b/,
  /\bE(?:ACCES|NOENT|PERM|EXIST|RESOLVE|ADDRINUSE|CONN[A-Z]+|TIMEDOUT)\b|\bERR_[A-Z_]+/,
  /(?<=^|: )[A-Z]{1,4}\d{3,4}\b/,
  /(?<=error\[)[\w-]+|(?<= [([])[\w@/-]{4,}(?=[)\]]$)/,
  /\bpanic/,
];

/** A text without its times, durations, addresses and process ids. */
export function steady(text: string): string {
  return text.replace(VOLATILE, '#');
}

/** A path keeps its file's name; a module's name, such as `lodash/fp` or `@scope/name`, stays whole. */
function withoutFolders(text: string): string {
  return text.replace(FOLDERS, (path) =>
    /^(?:[/\\~]|[A-Za-z]:)|\.\w+$/.test(path) ? (path.split(/[/\\]/).at(-1) ?? path) : path,
  );
}

/** Reads one error message. `fallbackType` stands in when the message names no type of its own. */
export function toFailure(text: string, fallbackType = 'Error'): Failure {
  const line = oneLine(text.slice(0, MESSAGE_LIMIT * 4));
  const message = oneLine(withoutFolders(line), MESSAGE_LIMIT);
  const type = TYPES.map((pattern) => pattern.exec(message)?.[0]).find(Boolean) ?? fallbackType;
  const essence = oneLine(steady(withoutFolders(line).replace(POSITION, '')), MESSAGE_LIMIT);
  return { signature: hash(essence), type, message };
}

/** Errors that say how to fix them, or that have a new cause each time. */
const NO_LESSON =
  /\bnot used\b|\bunused\b|never (?:used|read)|would (?:be )?reformat|not (?:properly )?formatted|SyntaxError: (?:invalid syntax|unterminated|unexpected EOF)|IndentationError/i;
/** Messages that name nothing of the project, and so come from unrelated mistakes. */
const COMMONPLACE =
  /^\w+(?:Error|Exception)(?:: (?:\w+ index out of range|division by zero|'NoneType' object is not \w+|Maximum call stack.*|maximum recursion.*))?$|Segmentation fault|nil pointer dereference/;

export function isCommonplace({ message }: Failure): boolean {
  return COMMONPLACE.test(message);
}

/** Whether an error says enough that what fixed it once is worth knowing the next time. */
export function isSpecific({ type, message }: Failure): boolean {
  // A heading's error is in the lines below it, which may be others the next time.
  return type !== UNSPECIFIC && !NO_LESSON.test(message) && !/[:{]$/.test(message);
}

/** Whether a program stopped on an error that it did not expect, as opposed to complaining of its input. */
export function isCrash({ type }: Failure): boolean {
  return /.(?:Error|Exception)$|^panic$/.test(type);
}
