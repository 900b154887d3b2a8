import type { ToolCall } from '../../protocol/tool-call.ts';

const FILE_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/;

/** The files and changed lines of a patch in the `*** Begin Patch` form that OpenAI's models write. */
export function readPatch(patch: string): Pick<ToolCall, 'path' | 'paths' | 'oldText' | 'newText'> {
  const lines = patch.split(/\r?\n/);
  const paths = [...new Set(lines.flatMap((line) => FILE_HEADER.exec(line)?.[1]?.trim() ?? []))];
  const marked = (mark: string): string =>
    lines.flatMap((line) => (line.startsWith(mark) ? line.slice(1) : [])).join('\n');
  return { path: paths[0], paths, oldText: marked('-'), newText: marked('+') };
}
