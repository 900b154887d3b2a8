import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Notice } from '../../agents/hooks/adapter.ts';
import { replaceFile } from '../../base/files.ts';
import { oneLine } from '../../base/text.ts';
import type { Services } from '../../session/feature.ts';
import type { GivenNote } from '../../session/session.ts';
import { readCache } from '../../store/cache.ts';
import { ERASED_NOTE, notesLog } from '../../store/notes-log.ts';

/** More sessions and sub-agents than anyone runs at once. */
const LISTENERS_LIMIT = 64;
/** A brief and one note; more at once would be noise. */
const NOTES_LIMIT = 2;
/** One line of a terminal, or two of a narrow one. */
const LINE_LIMIT = 160;

type Held = Pick<GivenNote, 'id' | 'keys'>;

/** The guard may raise an unheard note again by itself, so those that newer ones repeat are left out. */
function unrepeated(held: Held[], newer: Held[]): Held[] {
  const repeated = new Set(newer.flatMap(({ keys }) => keys));
  return held.filter(({ keys }) => !keys.every((key) => repeated.has(key)));
}

/**
 * Notes that a client could not hear when they were given, kept across restarts for its next prompt or tool result.
 * Their words stay in the log of notes, so one that is forgotten meanwhile is never given.
 */
export class Unheard {
  private readonly held = new LRUCache<string, Held[]>({ max: LISTENERS_LIMIT });
  private readonly path: string;

  constructor(private readonly services: Pick<Services, 'home' | 'log' | 'workspaces'>) {
    this.path = join(services.home.root, 'unheard.json');
    for (const [listener, held] of Object.entries(readCache<Record<string, Held[]>>(this.path) ?? {}))
      if (Array.isArray(held)) this.held.set(listener, held);
  }

  hold(listener: string, notes: GivenNote[]): void {
    if (notes.length === 0) return;
    const held = [...unrepeated(this.held.get(listener) ?? [], notes), ...notes.map(({ id, keys }) => ({ id, keys }))];
    this.held.set(listener, held.slice(-NOTES_LIMIT));
    this.save();
  }

  async take(listener: string, directory: string, newer: GivenNote[]): Promise<GivenNote[]> {
    const held = this.held.get(listener);
    if (!held) return [];
    this.held.delete(listener);
    this.save();
    const log = notesLog.of((await this.services.workspaces.open(directory)).workspace);
    const notes = unrepeated(held, newer).flatMap(({ id }) => log.get(id) ?? []);
    return notes.filter(({ text }) => text !== ERASED_NOTE.text);
  }

  private save(): void {
    try {
      replaceFile(this.path, JSON.stringify(Object.fromEntries([...this.held].reverse())));
    } catch (error) {
      this.services.log.error({ err: error }, 'could not save the notes that wait for a hook');
    }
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
