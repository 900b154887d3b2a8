import type { RecordedCall } from '../../protocol/tool-call.ts';
import { fenced, inert } from '../../text/note-text.ts';

/** With these, a note's command and error take under half of it. */
const COMMAND_LIMIT = 70;
const ERROR_LIMIT = 150;

export function code(text: string, limit = COMMAND_LIMIT): string {
  return fenced(inert(text, limit), '`');
}

export function errorText(message: string): string {
  return inert(message, ERROR_LIMIT).replace(/(?<=[\p{L}\d'"`)\]])[.:]$/u, '');
}

export function callText({ kind, name, command, path, check }: RecordedCall): string {
  if (kind === 'shell') return code(check?.command ?? command ?? name);
  return code([name, kind === 'edit' ? undefined : command, path].filter(Boolean).join(' '));
}

/** Lists as many of the latest items as fit, oldest first, and says how many came before them. */
export function latest(items: string[], limit: number, separator = '; '): string {
  const share = Math.max(Math.floor(limit / Math.min(items.length, 3)) - separator.length, 1);
  const short = items.join(separator).length > limit ? items.map((item) => inert(item, share)) : items;
  let from = 0;
  while (from < short.length - 1 && short.slice(from).join(separator).length > limit) from += 1;
  return short.slice(from).join(separator) + (from > 0 ? ` (and ${from} earlier)` : '');
}

/** Names each item once, with how often it came if that was more than once. */
export function counted(items: string[]): string[] {
  return [...new Set(items)].map((item) => {
    const count = items.filter((other) => other === item).length;
    return count > 1 ? `${item}, ${count} times` : item;
  });
}
