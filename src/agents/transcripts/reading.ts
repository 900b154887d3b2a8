import { LRUCache } from 'lru-cache';
import { UserError } from '../../base/errors.ts';
import { hash } from '../../base/hash.ts';
import { prose } from './fields.ts';

/** About 500 MB of transcripts. A fork lies in its original's folder, so the two are read close together. */
const REMEMBERED_ENTRIES = 200_000;
/** A sub-agent's file is read soon after its parent's. */
const REMEMBERED_SESSIONS = 10_000;

/** What was passed over in files that are transcripts. */
export interface PassedOver {
  unknownEntries: number;
  tornLines: number;
  oversizedLines: number;
}

export interface ReadingOptions {
  /** The folder that every session is filed under, whatever its transcript says. */
  workspace?: string | undefined;
  /** The folder for sessions that name none. */
  fallbackDirectory?: string | undefined;
}

export class NotATranscript extends UserError {
  constructor(
    path: string,
    readonly reason: string,
  ) {
    super(`${path}: ${reason}`);
  }
}

/** Equal for the copies of an entry. Ids alone will not do: scrubbers and converters number them afresh in each file. */
export function entryKey(id: string | undefined, tsMs: number | undefined, content: unknown): string {
  const words = prose(content);
  return `${id} ${tsMs} ${words && hash(words)}`;
}

/** What the files of one import share, so that history which a fork copied counts once. */
export class Reading {
  readonly passedOver: PassedOver = { unknownEntries: 0, tornLines: 0, oversizedLines: 0 };
  /** The folder in which each session began. */
  readonly directories = new LRUCache<string, string>({ maxSize: REMEMBERED_SESSIONS, sizeCalculation: () => 1 });
  /** The time of each session's first prompt, in its own agent's transcript. */
  readonly beginnings = new LRUCache<string, number>({ maxSize: REMEMBERED_SESSIONS, sizeCalculation: () => 1 });
  bytesRead = 0;
  private readonly seen = new LRUCache<string, string>({ maxSize: REMEMBERED_ENTRIES, sizeCalculation: () => 1 });

  constructor(readonly options: ReadingOptions = {}) {}

  count(more: PassedOver): void {
    this.passedOver.unknownEntries += more.unknownEntries;
    this.passedOver.tornLines += more.tornLines;
    this.passedOver.oversizedLines += more.oversizedLines;
  }

  has(entry: string): boolean {
    return this.seen.has(entry);
  }

  /** Notes that a session holds an entry, and gives the session in which it was last seen before. */
  meet(entry: string, sessionId: string): string | undefined {
    const earlier = this.seen.get(entry);
    this.seen.set(entry, sessionId);
    return earlier;
  }
}
