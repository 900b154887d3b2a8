import { day, plural, when } from '../../base/amounts.ts';
import {
  type Block,
  blocks,
  byline,
  cutAt,
  dim,
  line,
  literal,
  type Phrase,
  quotation,
  section,
  type Text,
  table,
} from '../../base/present.ts';
import { shortId } from '../../protocol/journal.ts';
import type { Cause, NoteRecord } from '../../protocol/verdict.ts';
import type { BacktestReport, KnownError, NoteView } from './api.ts';

/** Any unique start of a note's id is accepted, and this much is one among thousands. */
const SHORT_ID = 8;

export const CAUSES: Record<Cause, string> = {
  loop: 'Loop',
  retry_spiral: 'Retry spiral',
  known_fix: 'Known fix',
  false_progress: 'False “done”',
  drift: 'Drift',
  spec: 'Missed instruction',
  frustration: 'Frustration',
  decision_conflict: 'Decision conflict',
  rediscovery: 'Settled before',
  unbounded_horizon: 'No end in sight',
  cost: 'Cost',
  brief: 'Brief',
  file_history: 'File history',
  handoff: 'Hand-over',
};

/** A denial follows the user's strict policy, and no thumbs down stops it. */
export const isDenial = ({ keys = [] }: Partial<NoteRecord>): boolean => keys.includes('cost:breaker');
export const withoutMark = (text: string): string => text.replace(/^\[waymark\]\s*/, '');

/** Whether an agent heard a note, and whether it can be given again. */
export function standingOf(note: Partial<NoteRecord>): string {
  if (isDenial(note)) return 'denied under the strict policy, which a thumbs down does not change';
  return byline(
    note.delivered ? 'said to the agent' : 'would have been said',
    note.thumbsDown && 'quieted by a thumbs down',
  );
}

/** What followed a note, if that is known. */
export function sequelOf({ next = 'unknown', nextDetail }: Partial<NoteRecord>): Phrase | undefined {
  if (next === 'unknown') return nextDetail ? dim(`Next: ${nextDetail}.`) : undefined;
  const text = `The trouble ${next === 'ended' ? 'ended' : 'went on'}${nextDetail ? `: ${nextDetail}` : ''}.`;
  return { text, tone: next === 'ended' ? 'good' : 'bad' };
}

function heading({ tsMs, causes, agentKind, agentSessionId }: Omit<BacktestReport['notes'][number], 'note'>): Text[] {
  return [causes.join(' + '), dim(byline(when(tsMs), `${agentKind} ${shortId(agentSessionId)}`))];
}

export function presentNotes(notes: NoteView[], { all, limit }: { all?: boolean; limit: number }): Block[] {
  if (notes.length === 0)
    return blocks('No notes. `waymark backtest PATH` shows what Waymark would have said in past sessions.');
  const entries = notes.map((note) =>
    section(
      [
        { text: note.id.slice(0, SHORT_ID), tone: 'note' },
        ...heading(note),
        dim(byline(all && note.workspaceName, standingOf(note))),
      ],
      quotation(withoutMark(note.text)),
      sequelOf(note),
    ),
  );
  return blocks(
    ...entries,
    line(dim(cutAt(notes, limit)), dim('`waymark notes down ID` quiets a note that was wrong.')),
  );
}

export function presentThumbsDown(note: NoteView): Block[] {
  if (isDenial(note))
    return blocks(
      'A denial follows the strict policy and is still given. `waymark cost reset` lifts it for a session.',
    );
  return blocks(
    `This ${note.causes.join(' + ')} note ${note.thumbsDown ? 'will not' : 'may'} be given again in this workspace.`,
  );
}

export function presentKnownErrors(errors: KnownError[], limit: number): Block[] {
  const entries = errors.map(({ error, command, sessions, lastTsMs, fix, failed }) =>
    section(
      literal(error.message),
      dim(`\`${command}\`, in ${plural(sessions, 'session')}, last on ${day(lastTsMs)}`),
      fix && line({ text: 'fixed by', tone: 'good' }, fix.summary, fix.origin && `(from ${fix.origin.author})`),
      ...failed.map(({ summary }) => line({ text: 'not by', tone: 'bad' }, summary)),
    ),
  );
  return blocks(
    ...entries,
    errors.length === 0 && 'No failing check has been recorded yet.',
    dim(cutAt(errors, limit)),
  );
}

export function renderBacktest({ sessions, turns, toolCalls, notes }: BacktestReport): Block[] {
  const read = `${plural(sessions, 'session')}, ${plural(turns, 'turn')} and ${plural(toolCalls, 'tool call')}`;
  if (notes.length === 0) return blocks(`In ${read}, Waymark would have said nothing.`);
  const causes = notes.flatMap((note) => note.causes);
  return blocks(
    ...notes.map((note) => section(heading(note), quotation(withoutMark(note.note)), sequelOf(note))),
    section(
      `In ${read}, Waymark would have given ${plural(notes.length, 'note')}:`,
      table([...new Set(causes)].sort(), {
        Cause: (cause) => cause,
        Notes: (cause) => causes.filter((other) => other === cause).length,
      }),
    ),
  );
}
