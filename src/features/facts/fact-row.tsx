import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { day } from '../../base/amounts.ts';
import { plural } from '../../base/text.ts';
import { ask } from '../../dashboard/page/api.ts';
import { Prose, Tag } from '../../dashboard/page/parts/basics.tsx';
import { Action } from '../../dashboard/page/parts/controls.tsx';
import { href } from '../../dashboard/page/route.ts';
import type { FactView } from './api.ts';

/** A change that can still be taken back. */
export interface Change {
  done: string;
  fact: FactView;
}

interface RowProps {
  fact: FactView;
  /** The facts that this one replaced. */
  earlier: FactView[];
  place?: string;
  onChange(change: Change): void;
}

const RETIRED = { retracted: 'retracted', replaced: 'replaced', gone: 'its files or names are gone' };

function Evidence({ fact: { sources, workspaceId }, earlier }: Pick<RowProps, 'fact' | 'earlier'>): JSX.Element {
  return (
    <details>
      <summary class="meta">
        {plural(sources.length, 'quotation')}
        {earlier.length > 0 && `, replaces ${plural(earlier.length, 'fact')}`}
      </summary>
      {sources.map(({ quote, tsMs, by, capsuleId }) => (
        <p key={`${capsuleId} ${tsMs}`}>
          {capsuleId ? <a href={href('capsule', { in: workspaceId, id: capsuleId })}>{day(tsMs)}</a> : day(tsMs)} {by}:
          “<Prose text={quote} />”
        </p>
      ))}
      {earlier.map(({ id, tsMs, text }) => (
        <p key={id}>
          Before, from {day(tsMs)}: <Prose text={text} />
        </p>
      ))}
    </details>
  );
}

export function FactRow({ fact, earlier, place, onChange }: RowProps): JSX.Element {
  const { id, workspaceId, kind, text, reason, status, pinned, retiredBecause, tsMs, by, origin, timesTold } = fact;
  const [draft, setDraft] = useState<string>();
  const target = { workspaceId, id };
  const change = (done: string, request: () => Promise<FactView>) => async (): Promise<void> => {
    onChange({ done, fact: await request() });
    setDraft(undefined);
  };
  const author = origin ? `${origin.author}, a teammate` : by;
  return (
    <li class="row split" data-row tabIndex={-1}>
      <div>
        {draft === undefined ? (
          <h3>
            <Prose text={text} />
          </h3>
        ) : (
          <form class="filters" onSubmit={(event) => event.preventDefault()}>
            <input
              ref={(input) => input?.focus()}
              aria-label="What it should say"
              value={draft}
              onInput={({ currentTarget }) => setDraft(currentTarget.value)}
              onKeyDown={({ key }) => key === 'Escape' && setDraft(undefined)}
            />
            <Action
              label="Save"
              look="primary"
              submits
              run={change('Corrected', () => ask('correctFact', { ...target, text: draft }))}
            />
          </form>
        )}
        {reason && (
          <p>
            <Prose text={reason} />
          </p>
        )}
        <div class="meta">
          <span>
            {[kind, day(tsMs), author, place, timesTold > 0 && `told ${plural(timesTold, 'time')}`]
              .filter(Boolean)
              .join(' · ')}
          </span>
          {status === 'confirmed' && <Tag tone="good">{pinned ? 'pinned' : status}</Tag>}
          {retiredBecause && <Tag>{RETIRED[retiredBecause]}</Tag>}
        </div>
        {fact.sources.length + earlier.length > 0 && <Evidence fact={fact} earlier={earlier} />}
      </div>
      {status !== 'retired' && draft === undefined && (
        <div class="actions">
          {status !== 'confirmed' && (
            <Action label="Confirm" shortcut="c" run={change('Confirmed', () => ask('confirmFact', target))} />
          )}
          <Action label="Correct" shortcut="e" look="quiet" run={async () => setDraft(text)} />
          <Action
            label={pinned ? 'Unpin' : 'Pin'}
            shortcut="p"
            look="quiet"
            run={change(pinned ? 'Unpinned' : 'Pinned', () => ask('pinFact', { ...target, pinned: !pinned }))}
          />
          <Action
            label="Retract"
            shortcut="r"
            look="quiet"
            run={change('Retracted', () => ask('retractFact', target))}
          />
        </div>
      )}
    </li>
  );
}
