/**
 * A text without its `<tag>…</tag>` blocks, where `opening` is a global pattern that captures a tag's name.
 * A tag that is never closed stays, since a person may be writing about it.
 */
export function withoutTagged(text: string, opening: RegExp): string {
  const unclosed = new Set<string>();
  let kept = '';
  let from = 0;
  for (const { index, 1: name = '' } of text.matchAll(opening)) {
    if (index < from || unclosed.has(name)) continue;
    const closing = `</${name}>`;
    const end = text.indexOf(closing, index);
    if (end < 0) unclosed.add(name);
    else {
      kept += text.slice(from, index);
      from = end + closing.length;
    }
  }
  return kept + text.slice(from);
}

/** What stands in the first `<name>…</name>` block. */
export function tagged(text: string, name: string): string | undefined {
  const start = text.indexOf(`<${name}>`);
  const end = start < 0 ? -1 : text.indexOf(`</${name}>`, start);
  return end < 0 ? undefined : text.slice(start + name.length + 2, end);
}
