import { approximate } from '../../base/amounts.ts';
import { oneLine, plural } from '../../base/text.ts';
import { columns, indent, style, table } from '../../cli/output.ts';
import type { Stuck } from '../cost/api.ts';
import type { OutcomeResult, Rate } from '../outcomes/api.ts';

export const NO_SESSIONS =
  'No sessions are recorded here. `waymark import` reads your history, and --all spans every project.';

/** Tells apart the ids of all five clients, two of which begin with the time. */
const SHORT_ID = 13;
/** However narrow the terminal, a cut text keeps this much. */
const NARROWEST_TEXT = 24;
const COLOURS = { success: style.green, failure: style.red, partial: style.yellow };

export const shortId = (agentSessionId: string): string => oneLine(agentSessionId).slice(0, SHORT_ID);
export const coloured = (result: OutcomeResult): string => COLOURS[result](result);
export const percent = (part: number, whole: number): string =>
  whole > 0 ? `${Math.round((100 * part) / whole)}%` : '-';

export function money(dollars: number | null): string {
  if (dollars === null) return '-';
  return dollars > 0 && dollars < 0.005
    ? '<$0.01'
    : dollars.toLocaleString('en-US', { style: 'currency', currency: 'USD' });
}

/** An amount of tokens, marked when it is an estimate. */
export function tokens(amount: number, estimated = false): string {
  return (estimated ? '~' : '') + approximate(amount);
}

/** Two cells: the count with its denominator, and the share if the sample can bear one. */
export function rateCells({ count, of, tooFew }: Rate): [string, string] {
  return [`${count} of ${of}`, tooFew ? style.dim('too few') : percent(count, of)];
}

export function stuckLine({ loops, spirals, dollars, ...spent }: Stuck): string {
  const episodes = [loops > 0 && plural(loops, 'loop'), spirals > 0 && plural(spirals, 'spiral')].filter(Boolean);
  const price = dollars === null ? '' : ` (${money(dollars)})`;
  return episodes.length > 0
    ? `${episodes.join(' and ')} took ${tokens(spent.tokens, spent.estimated)} tokens${price}, cache reads included.`
    : '';
}

/** A table whose last column is stored text, cut to what the terminal has left. */
export function textTable(rows: string[][], options: { header?: string[]; right?: number[] } = {}): string {
  if (rows.length === 0) return '';
  const all = [options.header ?? [], ...rows];
  const widths = (rows[0] ?? [])
    .slice(0, -1)
    .map((_, at) => Math.max(...all.map((row) => oneLine(row[at] ?? '').length)));
  const room = Math.max(
    NARROWEST_TEXT,
    widths.reduce((left, width) => left - width - 2, columns() - 2),
  );
  return table(
    rows.map((row) => [...row.slice(0, -1), oneLine(row.at(-1) ?? '', room)]),
    options,
  );
}

/** Nothing, when there is nothing under the heading. */
export function section(heading: string, ...lines: string[]): string {
  const body = lines.filter(Boolean).join('\n');
  return body && `${style.bold(heading)}\n${indent(body)}`;
}

export function paragraphs(...parts: string[]): string {
  return parts.filter(Boolean).join('\n\n');
}
