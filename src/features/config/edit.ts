import { findNodeAtLocation, type Node } from 'jsonc-parser';
import { append, lineEnding, parseObject, remove, replace } from '../../agents/setup/json-text.ts';

/** The text of a settings file with the value at `path` set. Comments and layout stay. */
export function withValue(text: string, path: string[], value: unknown): string {
  const root = parseObject(text);
  if (!root) return withValue([text.trimEnd(), '{}', ''].join(lineEnding(text)).trimStart(), path, value);
  let node: Node = root;
  for (const [depth, name] of path.entries()) {
    const nested = (from: number): unknown => path.slice(from).reduceRight((inner, key) => ({ [key]: inner }), value);
    if (node.type !== 'object') return replace(text, node, nested(depth));
    const child = findNodeAtLocation(node, [name]);
    if (!child) return append(text, node, nested(depth + 1), name);
    node = child;
  }
  return replace(text, node, value);
}

/** The text without the value at `path`, and without a section that this leaves bare. */
export function withoutValue(text: string, path: string[]): string {
  const root = parseObject(text);
  const member = root && findNodeAtLocation(root, path)?.parent;
  const section = member?.parent;
  if (!member || !section) return text;
  const isAlone = section.children?.length === 1 && !/\/[/*]/.test(text.slice(section.offset, member.offset));
  return isAlone && path.length > 1 ? withoutValue(text, path.slice(0, -1)) : remove(text, member);
}
