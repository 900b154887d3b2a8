import { countBy, difference, sumBy, uniq } from 'es-toolkit';
import type { Result } from './measure.ts';
import type { Ratio, Scores } from './score.ts';

/** By repository. */
export type Results = Record<string, Result>;

const NOTES = 'notes per 100 calls';

function sectionOf(name: string): string {
  return name.slice(0, name.indexOf(':'));
}

/** A project without notes of a cause still adds its calls to that cause's denominator. */
function ratioIn({ scores, toolCalls }: Result, name: string): Ratio {
  return scores[name] ?? [0, sectionOf(name) === NOTES ? toolCalls : 0];
}

function namesIn(results: Result[]): string[] {
  const names = uniq(results.flatMap(({ scores }) => Object.keys(scores)));
  return uniq(names.map(sectionOf)).flatMap((section) => names.filter((name) => sectionOf(name) === section));
}

function sum(results: Result[], name: string): Ratio {
  const ratios = results.map((result) => ratioIn(result, name));
  return [sumBy(ratios, ([count]) => count), sumBy(ratios, ([, of]) => of)];
}

export function totalOf(results: Results): Scores {
  const all = Object.values(results);
  return Object.fromEntries(namesIn(all).map((name) => [name, sum(all, name)]));
}

function format(name: string, [count, of]: Ratio): string {
  if (of === 0) return '-';
  if (sectionOf(name) === NOTES) return `${count}/${of} = ${((100 * count) / of).toFixed(2)}`;
  if (/F1$|a session:/.test(name)) return `${count}/${of} = ${(count / of).toFixed(2)}`;
  return `${count}/${of} = ${((100 * count) / of).toFixed(1)}%`;
}

function table(rows: string[][]): string {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) => `  ${row.map((cell, at) => cell.padEnd(width(at))).join('   ')}`.trimEnd()).join('\n');
}

/** The notes that only the result has, and those that only the baseline has, in the projects that both hold. */
export function changedNotes(results: Results, baseline: Results): { gained: string[]; lost: string[] } {
  const shared = Object.keys(results).filter((project) => baseline[project]);
  const notesOf = (side: Results): string[] =>
    shared.flatMap((project) => side[project]?.notes.map((note) => `${project} ${note}`) ?? []);
  const [now, before] = [notesOf(results), notesOf(baseline)];
  return { gained: difference(now, before), lost: difference(before, now) };
}

function renderChanges(results: Results, baseline: Results): string {
  const byCause = (notes: string[]): string =>
    Object.entries(countBy(notes, (note) => note.slice(note.lastIndexOf(' ') + 1)))
      .map(([cause, count]) => `${cause} ${count}`)
      .join(', ') || 'none';
  const { gained, lost } = changedNotes(results, baseline);
  return `  notes gained: ${byCause(gained)}\n  notes lost: ${byCause(lost)}`;
}

/** The sum of the results, beside the baseline's for the same projects if it has them all. */
export function render(title: string, results: Results, baseline: Results): string {
  const now = Object.values(results);
  const known = Object.keys(results).flatMap((project) => baseline[project] ?? []);
  const sides = known.length === now.length ? [now, known] : [now];
  const rows = namesIn(sides.flat()).map((name) => [name, ...sides.map((side) => format(name, sum(side, name)))]);
  const total = (count: (result: Result) => number): number => sumBy(now, count);
  const head =
    `${title}: ${total(({ sessions }) => sessions)} sessions, ${total(({ turns }) => turns)} turns, ` +
    `${total(({ toolCalls }) => toolCalls)} calls; replay ${total(({ seconds }) => seconds.replay)} s, ` +
    `scoring ${total(({ seconds }) => seconds.scoring)} s`;
  if (sides.length === 1) return `${head}\n${table(rows)}\n`;
  return `${head}\n${table([['', 'this build', 'baseline'], ...rows])}\n${renderChanges(results, baseline)}\n`;
}
