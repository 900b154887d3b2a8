import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { count } from '../../base/amounts.ts';
import { oneLine } from '../../base/text.ts';
import { ask } from '../../dashboard/page/api.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Empty, Heading } from '../../dashboard/page/parts/basics.tsx';
import { Action, Choice, Field, Pager } from '../../dashboard/page/parts/controls.tsx';
import { href, hrefWith, type ViewProps } from '../../dashboard/page/route.ts';
import type { Scope } from '../../protocol/method.ts';
import type { FactView } from './api.ts';
import { type Change, FactRow } from './fact-row.tsx';

const PAGE = 50;
const UNDO_TEXT = 80;
const KINDS: [string, string][] = [
  ['rule', 'Rules'],
  ['decision', 'Decisions'],
  ['trap', 'Traps'],
  ['howto', 'How-tos'],
];
const STATUSES: [string, string][] = [
  ['suggested', 'Suggested'],
  ['standing', 'Standing'],
  ['confirmed', 'Confirmed'],
  ['retired', 'Retired'],
];

function NewFact({ scope }: { scope: Scope }): JSX.Element {
  const [text, setText] = useState('');
  async function add(): Promise<void> {
    if (text.trim() === '') throw new Error('Write the fact first.');
    await ask('addFact', { ...scope, text });
    setText('');
  }
  return (
    <form class="filters" onSubmit={(event) => event.preventDefault()}>
      <input
        aria-label="New fact"
        placeholder="Use pnpm, never npm"
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <Action label="Add" look="primary" run={add} submits />
    </form>
  );
}

/** When the row in focus leaves the list, the one that takes its place gets the focus. */
function Rows({ children }: { children: JSX.Element[] }): JSX.Element {
  const list = useRef<HTMLUListElement>(null);
  const focused = useRef(-1);
  const rows = (): HTMLElement[] => [...(list.current?.querySelectorAll<HTMLElement>('[data-row]') ?? [])];
  useLayoutEffect(() => {
    if (focused.current >= 0 && document.activeElement === document.body)
      (rows()[focused.current] ?? rows().at(-1))?.focus({ preventScroll: true });
  });
  return (
    <ul
      ref={list}
      class="card rows"
      onFocusIn={() => {
        focused.current = rows().findIndex((row) => row.contains(document.activeElement));
      }}
    >
      {children}
    </ul>
  );
}

export function FactsPage({ route, scope }: ViewProps): JSX.Element {
  const { status, kind, words = '' } = route.query;
  const offset = Number(route.query.offset) || 0;
  const [change, setChange] = useState<Change>();
  const loaded = useLive(
    () => Promise.all([ask('facts', scope), ask('facts', { ...scope, status: 'retired' }), ask('workspaces', {})]),
    scope,
  );
  const isShown = (fact: FactView): boolean =>
    (status ? fact.status === status : fact.status === 'standing' || fact.status === 'confirmed') &&
    (!kind || fact.kind === kind) &&
    [fact.text, ...fact.paths].join(' ').toLowerCase().includes(words.toLowerCase());
  const waiting = loaded.value?.[0].filter((fact) => fact.status === 'suggested').length ?? 0;
  async function undo({ fact: { workspaceId, id } }: Change): Promise<void> {
    await ask('undoFact', { workspaceId, id });
    setChange(undefined);
  }
  return (
    <>
      <Heading
        title="Facts"
        lead="What holds here. With j and k choose one; c confirms it, e corrects, p pins and r retracts."
      >
        {waiting > 0 && status !== 'suggested' && (
          <a class="button" href={hrefWith({ status: 'suggested', offset: undefined })}>
            Review {count(waiting)} suggested
          </a>
        )}
        {!scope.all && (
          <a class="button" href={href('preview')}>
            What agents hear
          </a>
        )}
      </Heading>
      {!scope.all && <NewFact scope={scope} />}
      <search class="filters">
        <Field route={route} name="words" label="Words or a path" />
        <Choice route={route} name="status" label="In force" options={STATUSES} />
        <Choice route={route} name="kind" label="Any kind" options={KINDS} />
      </search>
      {change && (
        <p class="banner lost" role="status">
          {change.done}: {oneLine(change.fact.text, UNDO_TEXT)}{' '}
          <Action label="Undo" shortcut="u" run={() => undo(change)} />
        </p>
      )}
      <Await loaded={loaded}>
        {([current, retired, workspaces]) => {
          const shown = [...current, ...retired].filter(isShown);
          if (shown.length === 0)
            return status === 'suggested' ? (
              <Empty title="Nothing waits for you" />
            ) : (
              <Empty
                title="No facts here"
                hint="They are learned from sessions and commits. `waymark import` reads the past ones."
              />
            );
          return (
            <>
              <Rows>
                {shown.slice(offset, offset + PAGE).map((fact) => (
                  <FactRow
                    key={`${fact.workspaceId} ${fact.id}`}
                    fact={fact}
                    earlier={retired.filter(({ replacedBy }) => replacedBy === fact.id)}
                    place={scope.all ? workspaces.find(({ id }) => id === fact.workspaceId)?.name : undefined}
                    onChange={setChange}
                  />
                ))}
              </Rows>
              <Pager offset={offset} limit={PAGE} total={shown.length} />
            </>
          );
        }}
      </Await>
    </>
  );
}
