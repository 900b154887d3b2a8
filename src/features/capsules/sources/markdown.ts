/** A heading with the text up to the next one. */
export interface Section {
  /** Its heading, after those of the sections that it is in. Empty for text before any heading. */
  headings: string[];
  /** From 1. */
  line: number;
  body: string;
}

const FENCE = /^ {0,3}(`{3,}|~{3,})/;
/** On some keyboards the key held for `#` makes the next space a no-break one. */
const ATX = /^ {0,3}(#{1,6})[ \t\u00a0]+(\S.*)/;
const UNDERLINE = /^ {0,3}(?:={2,}|-{2,})$/;
const LONGEST_HEADING = 200;

function headingAt(lines: string[], at: number): { depth: number; title: string; height: number } | undefined {
  const line = (lines[at] ?? '').slice(0, LONGEST_HEADING);
  const [, marks, title] = ATX.exec(line) ?? [];
  if (marks && title) return { depth: marks.length, title: title.replace(/ #+$/, ''), height: 1 };
  const underline = lines[at + 1] ?? '';
  const standsAlone = /^[^\s>|*+-]/.test(line) && !lines[at - 1];
  return standsAlone && UNDERLINE.test(underline)
    ? { depth: underline.includes('=') ? 1 : 2, title: line, height: 2 }
    : undefined;
}

/** Splits a document at its headings, leaving out front matter. Reading only lines keeps the time linear. */
export function parseSections(text: string): Section[] {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trimEnd());
  const opening = lines.findIndex(Boolean);
  const start = lines[opening] === '---' ? lines.indexOf('---', opening + 1) + 1 : 0;
  const open: { depth: number; title: string }[] = [];
  const sections = [{ headings: [] as string[], line: start + 1, lines: [] as string[] }];
  let fence: string | undefined;
  for (let at = start; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const marks = FENCE.exec(line)?.[1];
    const heading = fence || marks ? undefined : headingAt(lines, at);
    if (marks && (!fence || marks.startsWith(fence))) fence = fence ? undefined : marks;
    if (!heading) {
      if (line !== '' || lines[at - 1] !== '') sections.at(-1)?.lines.push(line);
      continue;
    }
    while ((open.at(-1)?.depth ?? 0) >= heading.depth) open.pop();
    open.push(heading);
    sections.push({ headings: open.map(({ title }) => title.trim()), line: at + 1, lines: [] });
    at += heading.height - 1;
  }
  return sections.map(({ lines: body, ...section }) => ({ ...section, body: body.join('\n').trim() }));
}
