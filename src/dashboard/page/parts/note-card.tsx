import type { ComponentChildren, JSX } from 'preact';
import { CAUSES, isDenial, sequelOf, standingOf, withoutMark } from '../../../features/guard/present.ts';
import type { NoteRecord } from '../../../protocol/verdict.ts';
import { ask } from '../api.ts';
import { Prose } from './basics.tsx';
import { Action } from './controls.tsx';

type Shown = Pick<NoteRecord, 'id' | 'text' | 'causes' | 'evidence' | 'delivered'> & Partial<NoteRecord>;

/** A note in the words that the agent got, with its evidence and what followed. */
export function NoteCard({ note, children }: { note: Shown; children?: ComponentChildren }): JSX.Element {
  const { id, text, causes, evidence, next, thumbsDown } = note;
  const sequel = sequelOf(note);
  const isBrief = causes.includes('brief');
  return (
    <article class={`note-card ${isBrief || (thumbsDown && !isDenial(note)) ? 'calm' : ''}`}>
      <header>
        <strong>{causes.map((cause) => CAUSES[cause]).join(' · ')}</strong>
        <span>{standingOf(note)}</span>
        <span class="aside">{children}</span>
        {next && !isBrief && !isDenial(note) && (
          <Action
            look="quiet"
            label={thumbsDown ? 'Undo' : 'Thumbs down'}
            run={() => ask('thumbsDown', { id, down: !thumbsDown })}
          />
        )}
      </header>
      <p class="text">
        <Prose text={withoutMark(text)} />
      </p>
      {(sequel || evidence.length > 0) && (
        <footer>
          {sequel && (
            <span class={`key ${sequel.tone}`}>
              <Prose text={sequel.text} />
            </span>
          )}
          {evidence.length > 0 && (
            <details>
              <summary>Evidence</summary>
              <ul class="lines">
                {evidence.map((line, at) => (
                  <li key={at}>{line}</li>
                ))}
              </ul>
            </details>
          )}
        </footer>
      )}
    </article>
  );
}
