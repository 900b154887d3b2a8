import type { ComponentChildren, JSX } from 'preact';
import type { NoteRecord } from '../../../protocol/verdict.ts';
import { ask } from '../api.ts';
import { CAUSES } from '../format.ts';
import { Prose, Tag } from './basics.tsx';
import { Action } from './controls.tsx';

type Shown = Pick<NoteRecord, 'id' | 'text' | 'causes' | 'evidence' | 'delivered'> & Partial<NoteRecord>;

const AFTERMATH = { ended: ['good', 'The trouble ended'], continued: ['bad', 'The trouble went on'] } as const;

/** A note in the words that the agent got, with its evidence and what followed. */
export function NoteCard({ note, children }: { note: Shown; children?: ComponentChildren }): JSX.Element {
  const { id, text, causes, evidence, delivered, next, nextDetail, thumbsDown } = note;
  const [tone, aftermath] = next && next !== 'unknown' ? AFTERMATH[next] : [];
  const isBrief = causes.includes('brief');
  return (
    <article class={`note-card ${isBrief || thumbsDown ? 'calm' : ''}`}>
      <header>
        <strong>{causes.map((cause) => CAUSES[cause]).join(' · ')}</strong>
        <span>{delivered ? 'said to the agent' : 'would have been said'}</span>
        {thumbsDown && <Tag>quieted</Tag>}
        <span class="aside">{children}</span>
        {next && !isBrief && (
          <Action
            look="quiet"
            label={thumbsDown ? 'Undo' : 'Thumbs down'}
            run={() => ask('thumbsDown', { id, down: !thumbsDown })}
          />
        )}
      </header>
      <p class="text">
        <Prose text={text.replace(/^\[waymark\]\s*/, '')} />
      </p>
      {(aftermath || evidence.length > 0) && (
        <footer>
          {aftermath && (
            <span class={`key ${tone}`}>
              <Prose text={nextDetail ? `${aftermath}: ${nextDetail}` : aftermath} />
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
