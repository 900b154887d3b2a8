import type { JSX } from 'preact';
import { when } from '../../base/amounts.ts';
import { ask } from '../../dashboard/page/api.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Empty, Heading, Link } from '../../dashboard/page/parts/basics.tsx';
import { Choice, Pager } from '../../dashboard/page/parts/controls.tsx';
import { NoteCard } from '../../dashboard/page/parts/note-card.tsx';
import { offsetOf, sessionHref, type ViewProps } from '../../dashboard/page/route.ts';
import type { Cause } from '../../protocol/verdict.ts';
import { CAUSES } from './present.ts';

const PAGE = 30;

export function NotesPage({ route, scope }: ViewProps): JSX.Element {
  const { cause, said } = route.query;
  const offset = offsetOf(route);
  const request = {
    ...scope,
    cause: cause as Cause,
    delivered: said ? said === 'yes' : undefined,
    limit: offset + PAGE + 1,
  };
  const loaded = useLive(() => ask('notes', request), request);
  return (
    <>
      <Heading title="Notes" lead="Everything Waymark said to an agent. A thumbs down quiets a note in this workspace.">
        <Choice route={route} name="cause" label="Any cause" options={Object.entries(CAUSES)} />
        <Choice
          route={route}
          name="said"
          label="Live and imported"
          options={[
            ['yes', 'Said live'],
            ['no', 'From imported history'],
          ]}
        />
      </Heading>
      <Await loaded={loaded}>
        {(notes) =>
          notes.length === 0 ? (
            <Empty
              title={cause || said ? 'No such notes' : 'Nothing said so far'}
              hint={
                cause || said
                  ? 'Try another filter.'
                  : 'Waymark stays silent until an agent is about to waste your time. `waymark demo` shows it speaking.'
              }
            />
          ) : (
            <>
              {notes.slice(offset, offset + PAGE).map((note) => (
                <NoteCard key={note.id} note={note}>
                  <Link to={sessionHref(note, note.id)} row>
                    {[when(note.tsMs), note.agentKind, scope.all && note.workspaceName].filter(Boolean).join(' · ')}
                  </Link>
                </NoteCard>
              ))}
              <Pager offset={offset} limit={PAGE} total={notes.length} open />
            </>
          )
        }
      </Await>
    </>
  );
}
