import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { shorten, unadorned } from '../format.ts';
import { Prose } from './basics.tsx';

/** About what is read at a glance. */
const GLANCE = { lines: 3, characters: 320 };

/** Someone's words, of which only the start shows when they are long. `glances` makes room for more of it. */
export function LongText({ text, glances = 1 }: { text: string; glances?: number }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const lines = unadorned(text)
    .split('\n')
    .filter((line) => line.trim() !== '');
  const start = shorten(lines.slice(0, GLANCE.lines * glances).join('\n'), GLANCE.characters * glances);
  const isLong = start !== lines.join('\n');
  const blocks = isLong && !isOpen ? [start] : text.split(/\n?^```\w{0,20}$\n?/m);
  return (
    <div class="text">
      {blocks.map((block, at) => (at % 2 === 1 ? <pre key={at}>{block}</pre> : <Prose key={at} text={block} />))}
      {isLong && (
        <button type="button" class="more" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? 'less' : 'more'}
        </button>
      )}
    </div>
  );
}
