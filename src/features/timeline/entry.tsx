import type { ComponentChildren, JSX } from 'preact';
import { plural } from '../../base/amounts.ts';
import { Tag } from '../../dashboard/page/parts/basics.tsx';
import { LongText } from '../../dashboard/page/parts/long-text.tsx';
import { NoteCard } from '../../dashboard/page/parts/note-card.tsx';
import { href } from '../../dashboard/page/route.ts';
import type { NoteRecord } from '../../protocol/verdict.ts';
import type { PlainCall, TimelineEntry } from './api.ts';

type EntryOf<Type> = Extract<TimelineEntry, { type: Type }>;

const STARTS = { new: 'Session started', resume: 'Session resumed', compact: 'Context compacted' };
const CHECKS = { test: 'Tests', build: 'Build', lint: 'Lint', types: 'Types', run: 'Run' };
const VERBS: Record<PlainCall['kind'], string> = {
  shell: 'Ran',
  read: 'Read',
  search: 'Searched',
  edit: 'Edit',
  delegate: 'Delegated',
  other: 'Called',
};

function Fold({ line, children }: { line: ComponentChildren; children: ComponentChildren }): JSX.Element {
  return (
    <details>
      <summary class="line">{line}</summary>
      {children}
    </details>
  );
}

function Prompt({ text, capsuleId, emotion, pushback }: EntryOf<'prompt'>): JSX.Element {
  return (
    <div class="prompt">
      <div class="line">
        <b>You</b>
        {pushback && <Tag tone="bad">pushback</Tag>}
        {emotion && emotion !== 'neutral' && <Tag>{emotion}</Tag>}
        {capsuleId && (
          <a class="aside" href={href('capsule', { id: capsuleId })}>
            Capsule
          </a>
        )}
      </div>
      <LongText text={text} />
    </div>
  );
}

function Steps({ count, failed, steps }: EntryOf<'steps'>): JSX.Element {
  const [first] = steps;
  const line = (
    <>
      <span class="verb">{count === 1 && first ? VERBS[first.kind] : `${count} calls`}</span>
      <span class="subject">{steps.map(({ label }) => label).join(' · ')}</span>
      {failed > 0 && <Tag tone="bad">{count === 1 ? 'failed' : `${failed} failed`}</Tag>}
    </>
  );
  return (
    <Fold line={line}>
      <div class="diff">
        {steps.map(({ label, failed }, at) => (
          <pre key={at} class={failed ? 'bad' : undefined}>
            {label}
          </pre>
        ))}
      </div>
    </Fold>
  );
}

function Edit({ paths, command, oldText, newText, attempt }: EntryOf<'edit'>): JSX.Element {
  const line = (
    <>
      <span class="verb">Edited</span>
      <span class="subject">{paths.join(', ')}</span>
      {attempt !== undefined && <Tag tone="info">fix {attempt}</Tag>}
    </>
  );
  return (
    <Fold line={line}>
      <div class="diff">
        <pre>{paths.join('\n')}</pre>
        {command && <pre>{command}</pre>}
        {oldText && <pre class="bad">{oldText}</pre>}
        {newText && <pre class="good">{newText}</pre>}
      </div>
    </Fold>
  );
}

function Check({ kind, command, written, passed, failureCount, errors }: EntryOf<'check'>): JSX.Element {
  const line = (
    <>
      <span class="verb">{CHECKS[kind]}</span>
      <span class="subject">{command}</span>
      <Tag tone={passed ? 'good' : 'bad'}>
        {passed ? 'passed' : failureCount > 1 ? plural(failureCount, 'failure') : 'failed'}
      </Tag>
    </>
  );
  return (
    <>
      <Fold line={line}>
        <div class="diff">
          <pre>{written ?? command}</pre>
          {errors.length > 0 && <pre class="bad">{errors.join('\n')}</pre>}
        </div>
      </Fold>
      {errors[0] && <p class="error">{errors[0]}</p>}
    </>
  );
}

/** `record` is a note's line in the log of notes, which knows what followed it. */
export function EntryBody({ entry, record }: { entry: TimelineEntry; record?: NoteRecord }): JSX.Element {
  switch (entry.type) {
    case 'start':
      return <div class="line">{STARTS[entry.reason]}</div>;
    case 'end':
      return <div class="line">Session ended</div>;
    case 'prompt':
      return <Prompt {...entry} />;
    case 'reply':
      return <LongText text={entry.text} />;
    case 'steps':
      return <Steps {...entry} />;
    case 'edit':
      return <Edit {...entry} />;
    case 'check':
      return <Check {...entry} />;
    case 'note':
      return <NoteCard note={record ?? entry} />;
  }
}
