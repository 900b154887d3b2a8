import { clip, printable } from '../base/text.ts';

/** Nobody types this much: in a longer message the user's words are at the two ends. */
const MAX_CHARACTERS = 65_536;
/** A line shows what it is by its start. Judging no more than this keeps every pattern below linear overall. */
const JUDGED_CHARACTERS = 240;
/** Prose has about one such symbol in 100 characters, and code one in 8. */
const CODE_SYMBOL_SHARE = 0.1;
/** A shorter quotation names a thing, such as a button. A longer one is someone else's sentence. */
const QUOTATION_WORDS = 6;

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

const FENCE = /^\s{0,12}(`{3,}|~{3,})/;
const DIFF_HEADER = /^(diff --git |@@ -\d|--- a\/|\+\+\+ b\/)/;
const LIST_ITEM = /^([-*•]|\d{1,2}[.)]) /;
const CODE_SPAN = /`[^`]{1,200}`|https?:\/\/\S+|\[[^\]]{1,80}\]\([^)]{1,160}\)/g;
/** A command or skill with its argument in quotes, as in `/plan "Keep the old API"`. */
const QUOTED_ARGUMENT = /^([/$][\w:-]+(?: --?[\w-]+)* )"([^"]+)"\s*$/;
const QUOTED = /"[^"]{1,1000}"|“[^“”]{1,1000}”|`[^`]{1,1000}`/g;

/** Where a program's message begins, even in the middle of a sentence. */
const MESSAGE = anyOf(
  /\b(Uncaught )?[\w.]{0,40}(Error|Exception|Warning)( \[\w{1,40}\])?: /,
  /\b(ERROR|FATAL|WARN|WARNING|PANIC)[:\]]|npm (ERR!|WARN)|Traceback \(most recent|\berror( TS\d+|\[E\d+\]):/,
  /\[\d\d:\d\d:\d\d|\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d|[❯➜⎿] /,
);

const MACHINE_LINE = anyOf(
  // Quotations, shell prompts, diff lines and the marks that test runners and agents draw.
  /^([>❯➜λ⎿⏺│┃├└╭╰─━✓✔✗✘✕×⨯●]|\$ |\+[^\d]|\^+$|[-=_*]{3}|PS [A-Z]:|[\w.-]+@[\w.-]+[: ]\S* ?[$%#] )/,
  // Log levels and stamps.
  /^(\[(?!Image|Pasted)[^\]]{1,40}\](?![(,])|\d\d:\d\d:\d\d|[A-Z][a-z]{2} +\d+ \d\d:\d\d|(GET|POST|PUT|DELETE) \/)/,
  /^((TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL|FAIL|FAILED|PASS|PASSED)\b|E {2}|npm (error|warn) )/,
  /^(\w+ error|error|warning|fatal|panic|hint|remote|Caused by|Expected|Received|Tests|Test Suites):\s/,
  // Stack frames and compiler positions.
  /^(at \S+( \S+){0,3} ?[({]|at \S+:\d|File ".*", line \d|goroutine \d|thread '.*' panicked|#\d+ +0x|\d+ +\|)/,
  /^\S+\.\w{1,5}(:\d+:(\d+:?)?( |$)|:\d+$|\(\d+,\d+\))/,
  // Code.
  /^(import .*['";]$|import [\w.]+$|from [\w.]+ import |(export|const|let|var) [\w ]{1,40}[=({]|#include |\/[/*])/,
  /^((def|func|fn|function|class) \w+ ?[({:<]|<\/?[a-zA-Z][^>]*>$|"[^"]*": |[{}[\])]+[,;]?$)/,
  /^(return|throw|await) .*;$|^[\w.[\]]+ [-+:]?= \S+$|^[\w.]+\(.*\)[;,]?$|(\) ?\{|\);)$/,
);

/** Programs do not talk like this. */
const PERSONAL = /\b(i|i'm|i've|we|let's|my|our|can you|could you|why|ugh|wtf)\b|\?$/i;
/** Announces a paste, which then runs to the next blank line. */
const LEAD_IN = anyOf(
  /\b([Tt]his|[Tt]hese|following|[Tt]he) (error|warning|output|log|message|trace|feedback|comment)s?\b[^.:]{0,60}:$/,
  /\b(says|said|wrote|prints|printed|fails with|failed with):$/,
);

export function isMachineLine(line: string): boolean {
  const start = line.trim().slice(0, JUDGED_CHARACTERS);
  if (start === '') return false;
  if (MACHINE_LINE.test(start) || MESSAGE.exec(start)?.index === 0) return true;
  const prose = start.replace(CODE_SPAN, 'x');
  if (PERSONAL.test(prose) || LIST_ITEM.test(prose)) return false;
  const symbols = prose.match(/[{}[\]<>=;|\\$&^]|\w\(/g)?.length ?? 0;
  return /^( {4}|\t)/.test(line) || (symbols >= 3 && symbols > CODE_SYMBOL_SHARE * prose.length);
}

/** The runs of lines between blank lines, fenced blocks and diffs, which are left out. */
function paragraphs(text: string): string[][] {
  const found: string[][] = [[]];
  let fence: string | undefined;
  let inDiff = false;
  for (const raw of text.split('\n')) {
    const line = raw.replace(/```[^`]{1,2000}```/g, '');
    inDiff = DIFF_HEADER.test(line) || (inDiff && /^([-+ \\]|index )/.test(line));
    if (fence) {
      const end = line.indexOf(fence);
      if (end < 0) continue;
      found.push([line.slice(end + fence.length).trim()].filter((rest) => /\p{L}/u.test(rest)));
      fence = undefined;
      continue;
    }
    const opening = FENCE.exec(line) ?? /(```)\w{0,20}$/.exec(line);
    const kept = inDiff ? '' : line.slice(0, opening?.index);
    if (kept.trim()) found.at(-1)?.push(kept);
    if (opening || !kept.trim()) found.push([]);
    fence = opening?.[1];
  }
  return found.filter((lines) => lines.length > 0);
}

function withoutInlinePastes(line: string): string {
  const isQuotation = (quoted: string): boolean => quoted.split(' ').length >= QUOTATION_WORDS && quoted[0] !== '`';
  const unquoted = line.replace(QUOTED, (quoted) => (isQuotation(quoted) ? '"…"' : quoted));
  const outsideQuotes = unquoted.replace(QUOTED, (quoted) => ' '.repeat(quoted.length));
  const start = MESSAGE.exec(outsideQuotes)?.index;
  return unquoted.slice(0, start).trimEnd();
}

/** A plain sentence amid machine lines is part of the paste, unless it sounds like a person. */
function ownLines(lines: string[]): string[] {
  const machine = lines.map(isMachineLine);
  const leadIn = lines.findIndex((line) => LEAD_IN.test(line.trimEnd().slice(-JUDGED_CHARACTERS)));
  const [first, last] = [machine.indexOf(true), machine.lastIndexOf(true)];
  const inPaste = (index: number): boolean =>
    (index > first && index < last) || (leadIn >= 0 && index > leadIn && last <= leadIn);
  return lines
    .filter((line, index) => !machine[index] && (!inPaste(index) || PERSONAL.test(line)))
    .map(withoutInlinePastes)
    .filter(Boolean);
}

/** The quotes around a command's argument mark no one else's words. */
export function withBareArgument(prompt: string): string {
  return prompt.replace(QUOTED_ARGUMENT, '$1$2');
}

/** A message without the code, logs, stack traces, diffs and quotations pasted into it. Short inline code stays. */
export function ownWords(text: string): string {
  return paragraphs(withBareArgument(printable(clip(text, MAX_CHARACTERS))))
    .map((lines) => ownLines(lines).join('\n'))
    .filter(Boolean)
    .join('\n\n')
    .trim();
}
