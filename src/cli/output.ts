import picocolors from 'picocolors';
import stringWidth from 'string-width';
import { day, oneLine, truncate } from '../base/text.ts';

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

/** Prints a result: as one JSON value under `--json`, otherwise as `render` words it. */
export function print<T>(options: { json?: boolean }, value: T, render: (value: T) => string): void {
  stdout.write(`${options.json ? toJson(value, 2) : render(value)}\n`);
}

export function warn(message: string): void {
  stderr.write(`${oneLine(message)}\n`);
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

/** The local date and time, as 2026-03-09 14:05. */
export function when(tsMs: number): string {
  return `${day(tsMs)} ${new Date(tsMs).toTimeString().slice(0, 5)}`;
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
