import { fromMarkdown } from 'mdast-util-from-markdown';
import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { withoutMarkup } from '../../../base/text.ts';
import { Prose } from './basics.tsx';

type Node = ReturnType<typeof fromMarkdown>['children'][number];

/** These would hide or change what was written: tags, `&amp;`, the backslashes of a Windows path, a line of dashes. */
const LEFT_AS_TEXT =
  'htmlFlow htmlText characterReference characterEscape hardBreakEscape definition setextUnderline autolink';
const OPTIONS = { extensions: [{ disable: { null: LEFT_AS_TEXT.split(' ') } }] };
/** Nobody nests lists or quotations deeper, and a pasted run of `>` must not exhaust the stack. */
const DEEPEST = 12;
const TABLE = /^\|.*\n\s*\|[ :|-]+(?:\n\s*\|.*)+$/;
const CELL = /(?:`[^`]*`|\\\||[^|])+/g;

function Table({ source }: { source: string }): JSX.Element {
  const rows = source.split('\n').filter((_, at) => at !== 1);
  return (
    <div class="grid">
      <table>
        {rows.map((row, at) => (
          <tr key={at}>
            {row
              .trim()
              .match(CELL)
              ?.map((cell, column) => (
                <td key={column}>
                  <Prose text={withoutMarkup(cell.trim())} />
                </td>
              ))}
          </tr>
        ))}
      </table>
    </div>
  );
}

function draw(node: Node, source: string, depth: number): ComponentChildren {
  const [from = 0, to = 0] = [node.position?.start.offset, node.position?.end.offset];
  const written = source.slice(from, to);
  if (depth > DEEPEST) return written;
  const inner = 'children' in node && node.children.map((child) => draw(child, source, depth + 1));
  switch (node.type) {
    case 'text':
      return node.value;
    case 'break':
      return '\n';
    case 'inlineCode':
      return <code>{node.value}</code>;
    case 'code':
      return <pre>{node.value}</pre>;
    case 'paragraph':
      return TABLE.test(written) ? <Table source={written} /> : <p>{inner}</p>;
    case 'heading':
      return <h3>{inner}</h3>;
    case 'blockquote':
      return <blockquote>{inner}</blockquote>;
    case 'list':
      return <ul>{inner}</ul>;
    // An item keeps its own mark: the numbers may skip, and a pasted diff has its signs.
    case 'listItem':
      return (
        <li>
          <span>{/\S+/.exec(written)?.[0]}</span>
          <div>{inner}</div>
        </li>
      );
    case 'strong':
    case 'emphasis': {
      // Markdown also finds emphasis in `__init__`, `a*b*c` and globs.
      const isValue = withoutMarkup(source.slice(Math.max(from - 1, 0), to + 2)).includes(written.replaceAll('’', "'"));
      return isValue ? written : node.type === 'strong' ? <strong>{inner}</strong> : <em>{inner}</em>;
    }
    default:
      return written;
  }
}

/** Markdown as elements of our own making. Links, images and HTML stay the text that was written. */
export function Markdown({ text }: { text: string }): JSX.Element {
  // The lexer drops a byte order mark without counting it.
  const source = text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  return <>{useMemo(() => fromMarkdown(source, OPTIONS).children.map((node) => draw(node, source, 0)), [source])}</>;
}
