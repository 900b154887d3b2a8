import { day, oneLine, plural, printable } from '../../base/text.ts';
import { indent, style, table, when } from '../../cli/output.ts';
import type { NoteRecord } from '../../protocol/verdict.ts';
import { NOTE_MARK } from '../../text/note-text.ts';
import type { BacktestReport, KnownError, NoteView } from './api.ts';

const SHORT_ID = 8;

function heading({
  tsMs,
  causes,
  agentKind,
  agentSessionId,
}: Pick<NoteRecord, 'tsMs' | 'causes' | 'agentKind' | 'agentSessionId'>): string {
  const session = oneLine(`${agentKind} ${agentSessionId.slice(0, SHORT_ID)}`);
  return `${when(tsMs)}  ${style.bold(causes.join(' + '))}  ${style.dim(session)}`;
}

function body(text: string, nextDetail: string | undefined): string {
  const next = nextDetail ? `\n${style.dim(`Next: ${oneLine(nextDetail)}.`)}` : '';
  return indent(printable(text).replace(`${NOTE_MARK} `, '') + next);
}

export function renderNotes(notes: NoteView[], showWorkspace = false): string {
  if (notes.length === 0)
    return 'No notes. `waymark backtest PATH` shows what the guard would have said in past sessions.';
  const entries = notes.map((note) => {
    const marks = [
      showWorkspace && oneLine(note.workspaceName),
      !note.delivered && 'not delivered',
      note.thumbsDown && 'thumbs down',
    ];
    const title = [style.yellow(note.id.slice(0, SHORT_ID)), heading(note), ...marks.filter(Boolean)].join('  ');
    return `${title}\n${body(note.text, note.nextDetail)}`;
  });
  return `${entries.join('\n\n')}\n\n${style.dim('`waymark notes down ID` quiets a note that was wrong.')}`;
}

export function renderKnownErrors(errors: KnownError[]): string {
  if (errors.length === 0) return 'No failing check has been recorded yet.';
  return errors
    .map(({ error, command, sessions, lastTsMs, fix, failed }) => {
      const lines = [
        style.dim(`${oneLine(command, 60)}, in ${plural(sessions, 'session')}, last on ${day(lastTsMs)}`),
        ...(fix
          ? [`${style.green('fixed by')} ${oneLine(fix.summary + (fix.origin ? ` (from ${fix.origin.author})` : ''))}`]
          : []),
        ...failed.map(({ summary }) => `${style.red('not by')}   ${oneLine(summary)}`),
      ];
      return `${style.bold(oneLine(error.message))}\n${indent(lines.join('\n'))}`;
    })
    .join('\n\n');
}

export function renderBacktest({ sessions, turns, toolCalls, notes }: BacktestReport): string {
  const read = `${plural(sessions, 'session')}, ${plural(turns, 'turn')} and ${plural(toolCalls, 'tool call')}`;
  if (notes.length === 0) return `In ${read}, the guard would have said nothing.`;
  const causes = notes.flatMap((note) => note.causes);
  const counts = [...new Set(causes)]
    .sort()
    .map((cause) => [cause, String(causes.filter((other) => other === cause).length)]);
  return [
    ...notes.map((note) => `${heading(note)}\n${body(note.note, note.nextDetail)}`),
    `In ${read}, the guard would have given ${plural(notes.length, 'note')}:\n${indent(table(counts, { right: [1] }))}`,
  ].join('\n\n');
}
