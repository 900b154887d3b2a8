import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Block, Phrase, Table } from '../../../base/present.ts';
import { href } from '../route.ts';
import { Card, Link, Prose } from './basics.tsx';
import { LongText } from './long-text.tsx';

/** With more columns than this, the main one would have no room, so each row becomes a title over a line of details. */
const MOST_COLUMNS = { wide: 5, narrow: 2 };
const narrow = matchMedia('(width < 760px)');

function useMostColumns(): number {
  const [isNarrow, setNarrow] = useState(narrow.matches);
  useEffect(() => {
    const follow = (): void => setNarrow(narrow.matches);
    narrow.addEventListener('change', follow);
    return () => narrow.removeEventListener('change', follow);
  }, []);
  return isNarrow ? MOST_COLUMNS.narrow : MOST_COLUMNS.wide;
}

export function Words({ text, tone, literal, link, share, row }: Phrase & { row?: boolean }): JSX.Element {
  const words = (
    <span class={[tone && `toned ${tone}`, literal && 'mono'].filter(Boolean).join(' ') || undefined}>
      {share !== undefined && <meter value={share} aria-hidden="true" />}
      {literal ? text : <Prose text={text} />}
    </span>
  );
  return link ? (
    <Link to={href(link.view, link.query)} row={row}>
      {words}
    </Link>
  ) : (
    words
  );
}

const spaced = (phrases: Phrase[]): ComponentChildren =>
  phrases.map((phrase, at) => [at > 0 && ' ', <Words key={at} {...phrase} />]);

function Rows({ header, rows, main, right }: Table): JSX.Element {
  const isListed = header.length > useMostColumns();
  const others = [...header.keys()].filter((at) => at !== main);
  const cell = (row: Phrase[], at: number): JSX.Element => <Words text="" {...row[at]} row={at === main} />;
  const look = (at: number): string | undefined => (at === main ? 'main' : right.includes(at) ? 'number' : undefined);
  return isListed ? (
    <ul class="digest">
      {rows.map((row, index) => (
        <li key={index}>
          {cell(row, main)}
          <div class="meta">
            {others
              .filter((at) => !/^-?$/.test(row[at]?.text ?? ''))
              .map((at) => (
                <span key={at}>
                  {right.includes(at) && `${header[at]} `}
                  {cell(row, at)}
                </span>
              ))}
          </div>
        </li>
      ))}
    </ul>
  ) : (
    <table>
      <thead>
        <tr>
          {[main, ...others].map((at) => (
            <th key={at} class={look(at)} scope="col">
              {header[at]}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            {[main, ...others].map((at) => (
              <td key={at} class={look(at)}>
                {cell(row, at)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function draw(block: Block): ComponentChildren {
  switch (block.type) {
    case 'line':
      return <p>{spaced(block.phrases)}</p>;
    case 'figures':
      return (
        <dl class="figures">
          {block.figures.map(([label, value, detail]) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd class="value">{value}</dd>
              <dd>{detail}</dd>
            </div>
          ))}
        </dl>
      );
    case 'fields':
      return (
        <dl class="fields">
          {block.fields.map(([label, values]) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{spaced(values)}</dd>
            </div>
          ))}
        </dl>
      );
    case 'table':
      return [<Rows key="rows" {...block} />, block.cut && <p class="meta">{block.cut}</p>];
    case 'quotation':
      return <LongText text={block.text} glances={4} />;
    case 'section':
      return (
        <Card title={spaced(block.title)}>
          <Blocks of={block.blocks} />
        </Card>
      );
  }
}

/** Lays out what a feature's present.ts has worded. */
export function Blocks({ of }: { of: Block[] }): JSX.Element {
  return <>{of.map(draw)}</>;
}
