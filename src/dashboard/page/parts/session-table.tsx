import type { JSX } from 'preact';
import type { SessionCost } from '../../../features/cost/api.ts';
import type { SessionSummary } from '../../../features/history/api.ts';
import type { Outcome } from '../../../features/outcomes/api.ts';
import { compact, count, moment } from '../format.ts';
import { ALL, currentRoute, sessionHref } from '../route.ts';
import { Link, Prose, Tag } from './basics.tsx';
import { type Column, Table } from './tables.tsx';

const TONES = { success: 'good', partial: 'note', failure: 'bad' } as const;

export function OutcomeTag({ outcome }: { outcome: Outcome | null }): JSX.Element | null {
  return outcome && <Tag tone={TONES[outcome.result]}>{outcome.result}</Tag>;
}

export const SESSION: Column<SessionCost> = {
  title: 'Session',
  look: 'main',
  cell: (session) => (
    <>
      <Link to={sessionHref(session)} row>
        <Prose text={session.request || 'No prompt'} />
      </Link>
      <div class="meta">
        {[moment(session.lastTsMs), session.agentKind, currentRoute().query.in === ALL && session.workspaceName]
          .filter(Boolean)
          .join(' · ')}
      </div>
    </>
  ),
};

export const TOKENS: Column<SessionCost> = {
  title: 'Tokens',
  look: 'number',
  cell: ({ tokens }) => (tokens.total > 0 ? compact(tokens.total) : '–'),
};

function NoteCount({ notes: { brief: _, ...notes } }: SessionSummary): JSX.Element {
  const total = Object.values(notes).reduce((sum, some) => sum + some, 0);
  return total > 0 ? <Tag tone="note">{total}</Tag> : <>–</>;
}

export function SessionTable({ sessions }: { sessions: SessionSummary[] }): JSX.Element {
  const columns: Column<SessionSummary>[] = [
    SESSION,
    { title: 'Outcome', look: 'minor', cell: ({ outcome }) => <OutcomeTag outcome={outcome} /> },
    { title: 'Notes', look: 'number', cell: (session) => <NoteCount {...session} /> },
    { title: 'Turns', look: 'number minor', cell: ({ turns }) => count(turns) },
    { title: 'Calls', look: 'number minor', cell: ({ toolCalls }) => count(toolCalls) },
    TOKENS,
  ];
  return <Table rows={sessions} columns={columns} />;
}
