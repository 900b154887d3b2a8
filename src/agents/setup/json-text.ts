import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';

// jsonc-parser's own `modify` reformats the lines around an edit. Here `remove` undoes `append` to the byte.

const blankMark = (text: string): string => text.replace(/^\uFEFF/, ' ');
const endOf = (node: Node): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, insert = ''): string =>
  text.slice(0, from) + insert + text.slice(to);

export const lineEnding = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

/** The top-level object, or undefined when there are only comments and white space. */
export function parseObject(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(blankMark(text), errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split('\n').length;
    throw new Error(`it is not valid JSON (${printParseErrorCode(first.error)} on line ${line})`);
  }
  if (root && root.type !== 'object') throw new Error('it does not hold a JSON object');
  return root;
}

/** What stands between a container's brackets. */
export function inside(text: string, container: Node): string {
  return text.slice(container.offset + 1, endOf(container) - 1);
}

export function setInside(text: string, container: Node, content: string): string {
  return splice(text, container.offset + 1, endOf(container) - 1, content);
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

const indentStep = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentStep(text)).replaceAll('\n', lineEnding(text) + indent);
}

/** The offset of the comma that follows a node, past any comments. */
function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Adds a last item to a list or, with a key, a last property to an object, in the layout of its neighbours. */
export function append(text: string, container: Node, value: unknown, key?: string): string {
  const content = inside(text, container);
  const last = container.children?.at(-1);
  const outer = indentAt(text, container.offset);
  const indent = last ? indentAt(text, last.offset) : outer + indentStep(text);
  const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const eol = lineEnding(text);
  const item =
    last && !content.includes('\n')
      ? ` ${label}${JSON.stringify(value)}`
      : `${eol}${indent}${label}${render(text, value, indent)}`;

  if (content.trim() === '') return setInside(text, container, item + eol + outer);
  const at = container.offset + 1 + content.trimEnd().length;
  if (!last) return splice(text, at, at, item);
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${item},`);
  return splice(splice(text, at, at, item), endOf(last), endOf(last), ',');
}

export function replace(text: string, node: Node, value: unknown): string {
  return splice(text, node.offset, endOf(node), render(text, value, indentAt(text, node.offset)));
}

/** Takes an item or a property out, with its comma and the white space before it. */
export function remove(text: string, member: Node): string {
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const from = text.slice(0, member.offset).trimEnd().length;
  const after = commaAfter(text, member);
  if (after !== undefined) return splice(splice(text, after, after + 1), from, endOf(member));
  const rest = splice(text, from, endOf(member));
  const before = previous && commaAfter(text, previous);
  return before === undefined ? rest : splice(rest, before, before + 1);
}
