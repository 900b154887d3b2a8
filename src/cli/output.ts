import { stripVTControlCharacters } from 'node:util';
import picocolors from 'picocolors';
import type { Block, Phrase, Table } from '../base/present.ts';
import { oneLine, printable, truncate } from '../base/text.ts';

export { when } from '../base/amounts.ts';

const { stdout, stderr, env } = process;

/** Colours only a terminal. Stored text goes through `oneLine` or `printable` before it is coloured. */
export const style = picocolors.createColors(!env.NO_COLOR && (stdout.isTTY === true || Boolean(env.FORCE_COLOR)));

/** The width to lay out for; a pipe gets a generous one. */
export function columns(): number {
  return stdout.columns || 120;
}

/** JSON.stringify leaves the C1 control characters raw, and a terminal acts on some of them. */
export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    /[\x7f-\x9f]/g,
    (char) => `\\u00${char.charCodeAt(0).toString(16)}`,
  );
}

/** Prints a result: as one JSON value under `--json`, otherwise as `present` words it. */
export function print<T>(options: { json?: boolean }, value: T, present: (value: T) => string | Block[]): void {
  const shown = options.json ? toJson(value, 2) : present(value);
  stdout.write(`${typeof shown === 'string' ? shown : asText(shown)}\n`);
}

export function warn(message: string): void {
  stderr.write(`${oneLine(message)}\n`);
}

/** Loading the tables of Unicode takes as long as starting Node, so only text that needs them does. */
function stringWidth(text: string): number {
  const plain = text.includes('\x1b') ? stripVTControlCharacters(text) : text;
  if (/^[ -~\xc0-\u02ff\u2010-\u2027]*$/.test(plain)) return plain.length;
  return (require('string-width') as typeof import('string-width')).default(plain);
}

/** Lines up rows in columns. `right` lists the columns that hold numbers. */
export function table(rows: string[][], { header, right = [] }: { header?: string[]; right?: number[] } = {}): string {
  const all = header ? [header.map((title) => style.dim(title)), ...rows] : rows;
  const widths: number[] = [];
  for (const row of all)
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, stringWidth(cell));
  const pad = (cell: string, at: number): string => {
    const space = ' '.repeat((widths[at] ?? 0) - stringWidth(cell));
    return right.includes(at) ? space + cell : cell + space;
  };
  return all.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

export function indent(text: string, by = 2): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(by));
}

/** However narrow the terminal, a cut column keeps this much. */
const NARROWEST_COLUMN = 24;
const COLOURS = { plain: style.dim, good: style.green, bad: style.red, note: style.yellow, info: style.cyan };

function coloured({ text, tone }: Phrase, limit?: number): string {
  return tone ? COLOURS[tone](oneLine(text, limit)) : oneLine(text, limit);
}

/** The main column is cut to what the others, the gaps and a section's indent leave of the terminal's width. */
function fitted({ header, rows, main, right, cut }: Table): string {
  const widthOf = (title: string, at: number): number =>
    Math.max(title.length, ...rows.map((row) => stringWidth(oneLine(row[at]?.text ?? ''))));
  const taken = header.reduce((sum, title, at) => sum + 2 + (at === main ? 0 : widthOf(title, at)), 0);
  const room = Math.max(NARROWEST_COLUMN, columns() - taken);
  const cells = rows.map((row) => row.map((cell, at) => coloured(cell, at === main ? room : undefined)));
  return (
    table(cells, { header: header.map((title) => title.toLowerCase()), right }) + (cut ? `\n${style.dim(cut)}` : '')
  );
}

function blockAsText(block: Block): string {
  switch (block.type) {
    case 'line':
      return block.phrases.map((phrase) => coloured(phrase)).join(' ');
    case 'figures':
      return table(
        block.figures.map(([label, value, detail]) => [label, style.bold(value), style.dim(detail)]),
        { right: [1] },
      );
    case 'fields':
      return table(
        block.fields.map(([label, values]) => [style.dim(label), values.map((value) => coloured(value)).join('; ')]),
      );
    case 'table':
      return fitted(block);
    case 'quotation':
      return printable(block.text).trimEnd();
    case 'section': {
      const title = block.title.map((phrase) => (phrase.tone ? coloured(phrase) : style.bold(coloured(phrase))));
      return `${title.join('  ')}\n${indent(block.blocks.map(blockAsText).join('\n'))}`;
    }
  }
}

export const asText = (blocks: Block[]): string => blocks.map(blockAsText).join('\n\n');

/** Stored text is escaped or indented as code, so that it cannot turn into markup. */
export function asMarkdown(blocks: Block[], level = 2): string {
  const escaped = (phrases: Phrase[], joint: string): string =>
    phrases.map(({ text }) => oneLine(text).replace(/[\\`*_[\]<>&]/g, '\\$&')).join(joint);
  const parts = blocks.map((block) => {
    if (block.type === 'section')
      return `${'#'.repeat(level)} ${escaped(block.title, ' ')}\n\n${asMarkdown(block.blocks, level + 1)}`;
    if (block.type === 'fields')
      return block.fields.map(([label, values]) => `- **${label}:** ${escaped(values, '; ')}`).join('\n');
    return indent(printable(blockAsText(block)), 4);
  });
  return parts.join('\n\n');
}

export interface Progress {
  update(text: string): void;
  /** Clears the line. */
  done(): void;
}

/** A terminal's line is redrawn often; a log gets a line now and then. */
const REDRAW_MS = { terminal: 80, log: 5000 };

/** One line on stderr that says how long work is going. */
export function progress(): Progress {
  let drawnAt = stderr.isTTY ? Number.NEGATIVE_INFINITY : performance.now();
  return {
    update(text) {
      if (performance.now() - drawnAt < (stderr.isTTY ? REDRAW_MS.terminal : REDRAW_MS.log)) return;
      drawnAt = performance.now();
      stderr.write(
        stderr.isTTY ? `\r\x1b[K${truncate(oneLine(text), (stderr.columns || 80) - 1)}` : `${oneLine(text)}\n`,
      );
    },
    done() {
      if (stderr.isTTY) stderr.write('\r\x1b[K');
    },
  };
}
