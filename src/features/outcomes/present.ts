import { oneLine, plural } from '../../base/text.ts';
import { style, table } from '../../cli/output.ts';
import { coloured, NO_SESSIONS, paragraphs, rateCells, section, textTable } from '../history/words.ts';
import type { CoachTrend, FrictionFile, Insights, NoteEffect, RecurringError } from './api.ts';

/** The terminal shows the head of each list; `--json` has the rest. */
const ROWS = 5;

function outcomes({ sessions, byOutcome, recorded, inferred, unknown }: Insights): string {
  const counts = (['success', 'partial', 'failure'] as const).map(
    (result) => `${byOutcome[result]} ${coloured(result)}`,
  );
  const signless = unknown > 0 ? `, ${unknown} with no sign either way` : '';
  const sources = `You recorded ${recorded} and ${inferred} ${inferred === 1 ? 'is' : 'are'} inferred from checks, commits and your last message.`;
  return `${style.bold(plural(sessions, 'session'))}: ${counts.join(', ')}${signless}.\n${style.dim(`${sources} \`waymark outcome\` records one.`)}`;
}

function rates(insights: Insights): string {
  const rows = Object.entries(insights.rates).flatMap(([dimension, groups]) =>
    groups
      .slice(0, ROWS)
      .map((group, at) => [at === 0 ? style.dim(dimension) : '', oneLine(group.label, 32), ...rateCells(group)]),
  );
  return section('Successes, among sessions with an outcome', table(rows, { right: [2, 3] }));
}

export function errorsSection(errors: RecurringError[]): string {
  const rows = errors.slice(0, ROWS).map(({ sessions, runs, message }) => [`${sessions}`, `${runs}`, message]);
  return section('Commonest errors', textTable(rows, { header: ['sessions', 'runs', 'error'], right: [0, 1] }));
}

export function frictionSection(files: FrictionFile[]): string {
  const rows = files
    .slice(0, ROWS)
    .map(({ setbacks, edits, sessions, path }) => [`${setbacks}`, `${edits}`, `${sessions}`, path]);
  return section(
    'Friction files (a setback is a refused edit, or a failing check after edits)',
    textTable(rows, { header: ['setbacks', 'edits', 'sessions', 'file'], right: [0, 1, 2] }),
  );
}

function coach(trends: CoachTrend[]): string {
  if (!trends[0]) return '';
  const spaced = (score: string): string => score.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  const rows = trends.map(({ score, earlier, recent, direction }) => [
    spaced(score),
    earlier?.toFixed(2) ?? '-',
    recent.toFixed(2),
    direction,
  ]);
  return section(
    `Coach scores over ${plural(trends[0].turns, 'turn')} (0 to 1; higher is better, except for cost)`,
    table(rows, { header: ['', 'earlier', 'recent', 'trend'], right: [1, 2] }),
    ...trends.map(({ score, advice }) => (advice ? `${style.cyan(`For ${spaced(score)}:`)} ${advice}` : '')),
  );
}

function notes(heading: string, effects: NoteEffect[]): string {
  const rows = effects.map((effect) => [
    effect.cause,
    `${effect.notes}`,
    ...(effect.of > 0 ? rateCells(effect) : ['-', '']),
  ]);
  return section(
    heading,
    rows.length > 0 ? table(rows, { header: ['cause', 'notes', 'trouble ended', ''], right: [1, 2, 3] }) : '',
  );
}

export function renderInsights(insights: Insights): string {
  if (insights.sessions === 0) return NO_SESSIONS;
  const points = insights.failurePoints
    .slice(0, ROWS)
    .map(({ sessions, point }) => [plural(sessions, 'session'), point]);
  return paragraphs(
    outcomes(insights),
    rates(insights),
    section('Where sessions fell short', textTable(points)),
    errorsSection(insights.errors),
    frictionSection(insights.frictionFiles),
    coach(insights.coach),
    notes(
      'Notes given, and what followed where that is known',
      insights.notes.filter(({ delivered }) => delivered),
    ),
    notes(
      'Notes that imported history would have drawn (no agent heard them)',
      insights.notes.filter(({ delivered }) => !delivered),
    ),
  );
}
