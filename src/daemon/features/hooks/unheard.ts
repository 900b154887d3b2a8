import { LRUCache } from 'lru-cache';
import type { Notice } from '../../../agents/hooks/adapter.ts';
import { oneLine } from '../../../base/text.ts';
import type { Verdict } from '../../../protocol/verdict.ts';

/** More sessions and sub-agents than anyone runs at once. */
const LISTENERS_LIMIT = 64;
/** A brief and one note; more at once would be noise. */
const NOTES_LIMIT = 2;
/** One line of a terminal, or two of a narrow one. */
const LINE_LIMIT = 160;

/** Notes that a client could not hear when they were given, kept for its next prompt or tool result. */
export class Unheard {
  private readonly notes = new LRUCache<string, Verdict[]>({ max: LISTENERS_LIMIT });

  hold(listener: string, notes: Verdict[]): void {
    if (notes.length > 0) this.notes.set(listener, [...this.take(listener), ...notes].slice(-NOTES_LIMIT));
  }

  take(listener: string): Verdict[] {
    const notes = this.notes.get(listener) ?? [];
    this.notes.delete(listener);
    return notes;
  }

  clear(): void {
    this.notes.clear();
  }
}

export function noticeOf(notes: Verdict[]): Notice {
  const warning = notes.find(({ causes }) => !causes.includes('brief'))?.note;
  return {
    note: notes.map(({ note }) => note).join('\n\n'),
    deny: notes.some(({ deny }) => deny),
    line: warning ? oneLine(warning, LINE_LIMIT) : undefined,
  };
}
