import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { day } from '../../base/amounts.ts';
import { ask } from '../../dashboard/page/api.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Empty, Heading, Prose, Tag } from '../../dashboard/page/parts/basics.tsx';
import { Action } from '../../dashboard/page/parts/controls.tsx';
import type { ViewProps } from '../../dashboard/page/route.ts';
import type { Scope } from '../../protocol/method.ts';
import type { RuleView } from './api.ts';

function NewRule({ scope }: { scope: Scope }): JSX.Element {
  const [text, setText] = useState('');
  async function add(): Promise<void> {
    if (text.trim() === '') throw new Error('Write the rule first.');
    await ask('addRule', { ...scope, text });
    setText('');
  }
  return (
    <form class="filters" onSubmit={(event) => event.preventDefault()}>
      <input
        aria-label="New rule"
        placeholder="Use pnpm, never npm"
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <Action label="Add rule" look="primary" run={add} submits />
    </form>
  );
}

function RuleRow({ rule, place }: { rule: RuleView; place?: string }): JSX.Element {
  const { id, workspaceId, text, tsMs, source, confirmed, checkable, origin } = rule;
  const from = origin ? `shared by ${origin.author}` : source === 'added' ? 'added by you' : 'picked up from a prompt';
  return (
    <li class="row split">
      <div>
        <h3>
          <Prose text={text} />
        </h3>
        <div class="meta">
          <span>{[day(tsMs), from, place].filter(Boolean).join(' · ')}</span>
          {confirmed && <Tag tone="good">confirmed</Tag>}
          {checkable && <Tag tone="info">checked on tool calls</Tag>}
        </div>
      </div>
      <div class="actions">
        {!confirmed && !origin && <Action label="Confirm" run={() => ask('confirmRule', { workspaceId, id })} />}
        <Action label="Remove" look="quiet" run={() => ask('removeRule', { workspaceId, id })} />
      </div>
    </li>
  );
}

export function RulesPage({ scope }: ViewProps): JSX.Element {
  const loaded = useLive(() => Promise.all([ask('rules', scope), scope.all ? ask('workspaces', {}) : []]), scope);
  return (
    <>
      <Heading title="Rules" lead="Standing instructions, which every agent gets when a session starts." />
      {!scope.all && <NewRule scope={scope} />}
      <Await loaded={loaded}>
        {([rules, workspaces]) =>
          rules.length === 0 ? (
            <Empty
              title="No rules yet"
              hint={`${scope.all ? 'Choose a workspace to add one' : 'Add one above'}, or tell an agent: “From now on, use pnpm.”`}
            />
          ) : (
            <ul class="card rows">
              {rules.map((rule) => (
                <RuleRow
                  key={`${rule.workspaceId} ${rule.id}`}
                  rule={rule}
                  place={workspaces.find(({ id }) => id === rule.workspaceId)?.name}
                />
              ))}
            </ul>
          )
        }
      </Await>
    </>
  );
}
