import { count } from './amounts.ts';

// A result is worded once, in its feature's present.ts, as the blocks below. The terminal, Markdown, MCP and the page
// each lay blocks out, and each makes stored text harmless in its own way. So nothing here escapes or colours text.

export type Tone = 'plain' | 'good' | 'bad' | 'note' | 'info';

/** A view of the dashboard, with the parameters of its address. */
export interface Link {
  view: string;
  query: Record<string, string | undefined>;
}

export interface Phrase {
  text: string;
  tone?: Tone;
  /** An id, a path, a command or an error, as opposed to prose. */
  literal?: boolean;
  link?: Link;
  /** From 0 to 1. The page draws it as a bar. */
  share?: number;
}

export type Text = string | Phrase;
export type Field = [label: string, values: Phrase[]];
export type Figure = [label: string, value: string, detail: string];

export interface Table {
  type: 'table';
  header: string[];
  rows: Phrase[][];
  /** The column that says what a row is about. It gives way when there is no room. */
  main: number;
  /** The columns that hold amounts. */
  right: number[];
  /** Says so when rows are left out. */
  cut?: string;
}

export type Block =
  | Table
  | { type: 'line'; phrases: Phrase[] }
  | { type: 'figures'; figures: Figure[] }
  | { type: 'fields'; fields: Field[] }
  /** Someone's words, whole and with their line breaks. */
  | { type: 'quotation'; text: string }
  | { type: 'section'; title: Phrase[]; blocks: Block[] };

/** What is empty or absent is left out, so that a presenter needs no branches for it. */
type Maybe<Value> = Value | false | null | undefined;

const AMOUNT = /^(?:-|[~<]?\$?[\d,.]+(?:[KMBT%]| of [\d,]+| s| min| h| days)?|too few|)$/;

const phraseOf = (text: Maybe<Text>): Phrase => (text && typeof text === 'object' ? text : { text: text || '' });
const phrasesOf = (texts: Maybe<Text>[]): Phrase[] => texts.map(phraseOf).filter(({ text }) => text !== '');

export const literal = (text = '', link?: Link): Phrase => ({ text, literal: true, link });
export const dim = (text: Maybe<string>): Phrase => ({ text: text || '', tone: 'plain' });
/** Small facts side by side, such as a date, an agent and a project. */
export const byline = (...facts: Maybe<string>[]): string => facts.filter(Boolean).join(' · ');

export function line(...texts: Maybe<Text>[]): Maybe<Block> {
  const phrases = phrasesOf(texts);
  return phrases.length > 0 && { type: 'line', phrases };
}

export function blocks(...parts: Maybe<Block | Text>[]): Block[] {
  return parts.flatMap((part) => (part && typeof part === 'object' && 'type' in part ? part : line(part) || []));
}

export function section(title: Text | Maybe<Text>[], ...parts: Maybe<Block | Text>[]): Maybe<Block> {
  const body = blocks(...parts);
  return body.length > 0 && { type: 'section', title: phrasesOf([title].flat()), blocks: body };
}

export const figures = (...items: Figure[]): Block => ({ type: 'figures', figures: items });
export const quotation = (text: string): Maybe<Block> => text !== '' && { type: 'quotation', text };

export function filled(values: Record<string, Maybe<Text> | Maybe<Text>[]>): Field[] {
  const all = Object.entries(values).map(([label, value]): Field => [label, phrasesOf([value].flat())]);
  return all.filter(([, phrases]) => phrases.length > 0);
}

export function fields(values: Parameters<typeof filled>[0]): Maybe<Block> {
  const rows = filled(values);
  return rows.length > 0 && { type: 'fields', fields: rows };
}

interface TableOptions {
  /** The title of the main column, if that is not the first. */
  main?: string;
  /** How many items there are in all, or else the limit that they were asked for with. */
  total?: number;
  limit?: number;
}

export function table<Item>(
  items: Item[],
  columns: Record<string, (item: Item) => Maybe<Text> | number>,
  { main, total = 0, limit }: TableOptions = {},
): Maybe<Block> {
  const header = Object.keys(columns);
  const cell = (value: Maybe<Text> | number): Phrase => phraseOf(typeof value === 'number' ? count(value) : value);
  const rows = items.map((item) => Object.values(columns).map((column) => cell(column(item))));
  const mainAt = main ? header.indexOf(main) : 0;
  const right = [...header.keys()].filter(
    (at) => at !== mainAt && rows.every((row) => AMOUNT.test(row[at]?.text ?? '')),
  );
  const cut = total > items.length ? `The first ${items.length} of ${count(total)}.` : cutAt(items, limit);
  return items.length > 0 && { type: 'table', header, rows, main: mainAt, right, cut };
}

/** What a list says when it has reached its limit, and so may not be all. */
export function cutAt({ length }: unknown[], limit?: number): string | undefined {
  return length === limit ? `The list stops at ${count(limit)}.` : undefined;
}
