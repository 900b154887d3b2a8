import { Fragment, type JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { clock, day } from '../../base/amounts.ts';
import { truncate } from '../../base/text.ts';
import { ask } from '../../dashboard/page/api.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Card, Heading, Tag } from '../../dashboard/page/parts/basics.tsx';
import { Action, Pager } from '../../dashboard/page/parts/controls.tsx';
import { href, offsetOf, refine, type ViewProps } from '../../dashboard/page/route.ts';
import { isReturning } from '../../dashboard/page/scroll.ts';
import type { NoteRecord } from '../../protocol/verdict.ts';
import type { SessionStory } from '../history/api.ts';
import { sessionByline } from '../history/present.ts';
import { outcomePhrase } from '../outcomes/present.ts';
import type { Timeline, TimelineEntry } from './api.ts';
import { EntryBody } from './entry.tsx';
import { IntensityChart } from './intensity-chart.tsx';

const TITLE_LIMIT = 110;
const PAGE = 200;
/** The most entries that the daemon gives at once. */
const LIVE_PAGE = 1000;
/** Far more than one session hears. */
const NOTES_LIMIT = 1000;
/** A reader this close to the end is following the session, in pixels. */
const FOLLOWING = 80;

function SessionHeading({ story, active }: { story: SessionStory; active: boolean }): JSX.Element {
  const { workspaceId, agentKind, agentSessionId, outcome } = story;
  const ending = outcome && outcomePhrase(outcome);
  const lead = (
    <div class="meta">
      <span>{sessionByline(story)}</span>
      <span class="mono">{agentSessionId}</span>
      {active ? <Tag tone="info">live</Tag> : ending && <Tag tone={ending.tone}>{ending.text}</Tag>}
    </div>
  );
  return (
    <Heading title={truncate(story.request, TITLE_LIMIT) || 'Session'} lead={lead}>
      <Action
        label="Forget session"
        look="quiet"
        confirm="Erase this session, its capsules and its notes for good? Importing it again will not bring it back."
        run={() =>
          ask('forget', { workspaceId, agentKind, agentSessionId }).then(() => location.replace(href('sessions')))
        }
      />
    </Heading>
  );
}

/** Keeps the end in view while it grows, unless the reader has scrolled away from it. */
function useFollowing(size: number): void {
  const isAtEnd = useRef(false);
  isAtEnd.current = scrollY > 0 && scrollY + innerHeight > document.body.scrollHeight - FOLLOWING;
  useLayoutEffect(() => {
    if (isAtEnd.current) scrollTo(0, document.body.scrollHeight);
  }, [size]);
}

function Entries({ timeline, notes, focus }: { timeline: Timeline; notes: NoteRecord[]; focus?: string }): JSX.Element {
  const { entries } = timeline;
  const focused = entries.find(
    (entry) => focus && (entry.id === focus || (entry.type === 'prompt' && entry.capsuleId === focus)),
  );
  useFollowing(timeline.total);
  useLayoutEffect(() => {
    if (!isReturning()) document.querySelector('.focused')?.scrollIntoView({ block: 'center' });
  }, [focused?.id]);
  const toneOf = (entry: TimelineEntry): string => (entry.type === 'check' ? (entry.passed ? 'good' : 'bad') : '');
  return (
    <ol class="timeline">
      {entries.map((entry, at) => {
        const before = entries[at - 1];
        const isStop = entry.type === 'prompt' || entry.type === 'note';
        return (
          <Fragment key={entry.id}>
            {before && day(before.tsMs) !== day(entry.tsMs) && <li class="day">{day(entry.tsMs)}</li>}
            <li
              class={`entry is-${entry.type} ${toneOf(entry)} ${entry === focused ? 'focused' : ''}`}
              data-row={isStop || undefined}
              tabIndex={isStop ? -1 : undefined}
            >
              <time>{(!before || clock(before.tsMs) !== clock(entry.tsMs)) && clock(entry.tsMs)}</time>
              <div class={entry.agentId ? 'body delegated' : 'body'}>
                {entry.agentId && entry.agentId !== before?.agentId && <div class="meta">Sub-agent</div>}
                <EntryBody entry={entry} record={notes.find(({ id }) => id === entry.id)} />
              </div>
            </li>
          </Fragment>
        );
      })}
    </ol>
  );
}

export function SessionPage({ route }: ViewProps): JSX.Element {
  const { of: workspaceId = '', agent: agentKind = '', id: agentSessionId = '', focus, grows } = route.query;
  const session = { workspaceId, agentKind, agentSessionId };
  const page = {
    ...session,
    focus,
    offset: route.query.offset ? offsetOf(route) : undefined,
    limit: grows ? LIVE_PAGE : PAGE,
  };
  const loaded = useLive(
    () =>
      Promise.all([
        ask('timeline', page),
        ask('sessionStory', session),
        ask('notes', { ...session, limit: NOTES_LIMIT }),
      ]),
    page,
  );
  // The last page of a live session is pinned in the address and grows, so that nothing moves under the reader.
  const [shown] = loaded.stale ? [] : (loaded.value ?? []);
  const isLive = shown?.active && shown.offset + PAGE >= shown.total;
  useEffect(() => {
    if (shown && isLive && !grows) refine({ offset: shown.offset, grows: 1 });
  }, [isLive, grows]);
  return (
    <Await loaded={loaded}>
      {([timeline, story, notes]) => (
        <>
          <SessionHeading story={story} active={timeline.active} />
          {timeline.curve.length > 1 && (
            <Card title="Intensity" aside="how stuck the agent looked">
              <IntensityChart curve={timeline.curve} />
            </Card>
          )}
          {timeline.offset > 0 && <Pager {...timeline} limit={PAGE} shown={timeline.limit} />}
          <Entries timeline={timeline} notes={notes} focus={focus} />
          <Pager {...timeline} limit={PAGE} shown={timeline.limit} />
        </>
      )}
    </Await>
  );
}
