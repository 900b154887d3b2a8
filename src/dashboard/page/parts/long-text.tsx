import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { truncate } from '../../../base/text.ts';
import { Markdown } from './markdown.tsx';

/** About what is read at a glance. */
const GLANCE = { lines: 5, characters: 400 };

/** Someone's words, of which only the start shows when they are long. `glances` makes room for more of it. */
export function LongText({ text, glances = 1 }: { text: string; glances?: number }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const start = truncate(text.split('\n', GLANCE.lines * glances).join('\n'), GLANCE.characters * glances);
  const isLong = start.trimEnd() !== text.trimEnd();
  return (
    <div class="markdown">
      <Markdown text={isOpen ? text : start} />
      {isLong && (
        <button type="button" class="more" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? 'Show less' : 'Show all'}
        </button>
      )}
    </div>
  );
}
