import { LRUCache } from 'lru-cache';
import type { Notice } from '../../agents/hooks/adapter.ts';
import { oneLine } from '../../base/text.ts';
import type { GivenNote } from '../../session/session.ts';

/** More sessions and sub-agents than anyone runs at once. */
const LISTENERS_LIMIT = 64;
/** A brief and one note; more at once would be noise. */
const NOTES_LIMIT = 2;
/** One line of a terminal, or two of a narrow one. */
const LINE_LIMIT = 160;

/** Notes that a client could not hear when they were given, kept for its next prompt or tool result. */
export class Unheard {
  private readonly notes = new LRUCache<string, GivenNote[]>({ max: LISTENERS_LIMIT });

  hold(listener: string, notes: GivenNote[]): void {
    if (notes.length > 0) this.notes.set(listener, [...this.take(listener, notes), ...notes].slice(-NOTES_LIMIT));
  }

  /** The guard may raise an unheard note again by itself, so those that `newer` ones repeat are left out. */
  take(listener: string, newer: GivenNote[]): GivenNote[] {
    const notes = this.notes.get(listener) ?? [];
    this.notes.delete(listener);
    const repeated = new Set(newer.flatMap(({ keys }) => keys));
    return notes.filter(({ keys }) => !keys.every((key) => repeated.has(key)));
  }

  clear(): void {
    this.notes.clear();
  }
}

export function noticeOf(notes: GivenNote[]): Notice {
  const warning = notes.find(({ causes }) => !causes.includes('brief'))?.text;
  return {
    note: notes.map(({ text }) => text).join('\n\n'),
    deny: notes.some(({ deny }) => deny),
    line: warning ? oneLine(warning, LINE_LIMIT) : undefined,
  };
}
