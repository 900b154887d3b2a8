import type { ComponentChildren, JSX } from 'preact';
import { Empty, type Tone } from './basics.tsx';

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** `main` takes the spare width and is cut to it. `minor` goes on a narrow screen. */
  look?: 'main' | 'number' | 'minor' | 'number minor';
}

export function Table<Row>({ rows, columns }: { rows: Row[]; columns: Column<Row>[] }): JSX.Element {
  return (
    <table>
      <thead>
        <tr>
          {columns.map(({ title, look }) => (
            <th key={title} class={look} scope="col">
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, at) => (
          <tr key={at}>
            {columns.map(({ title, look, cell }) => (
              <td key={title} class={look}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export interface Bar {
  label: ComponentChildren;
  value: number;
  text: string;
  /** Too few samples stand behind it. */
  faint?: boolean;
}

interface BarsProps {
  bars: Bar[];
  /** The value of a full bar; by default the largest. */
  full?: number;
  tone?: Tone;
  empty?: string;
}

export function Bars({
  bars,
  full = Math.max(...bars.map(({ value }) => value)),
  tone = 'info',
  empty,
}: BarsProps): JSX.Element {
  if (bars.length === 0) return <Empty hint={empty} />;
  return (
    <ul class={`bars ${tone}`}>
      {bars.map(({ label, value, text, faint }, at) => (
        <li key={at} class={faint ? 'faint' : undefined}>
          <span class="label">{label}</span>
          <span class="track">
            <span style={{ width: `${(100 * value) / (full || 1)}%` }} />
          </span>
          <span class="amount">{text}</span>
        </li>
      ))}
    </ul>
  );
}

/** A file's name and then its folder, so that it is the folder that is cut when there is no room. */
export function Path({ path }: { path: string }): JSX.Element {
  const cut = path.lastIndexOf('/');
  return (
    <span title={path}>
      <span class="mono">{path.slice(cut + 1)}</span> <span class="aside">{path.slice(0, Math.max(cut, 0))}</span>
    </span>
  );
}

/** A command or an error in a cell, whole in its tooltip. */
export function Literal({ text }: { text: string }): JSX.Element {
  return (
    <span class="mono" title={text}>
      {text}
    </span>
  );
}
