import { LRUCache } from 'lru-cache';
import { UserError } from '../../base/errors.ts';
import { hash } from '../../base/hash.ts';
import { prose } from './fields.ts';

/** About 500 MB of transcripts. A fork lies in its original's folder, so the two are read close together. */
const REMEMBERED_ENTRIES = 200_000;
/** A sub-agent's file is read soon after its parent's. */
const REMEMBERED_SESSIONS = 10_000;
const KIND = /^[a-z$][\w.-]{0,39}$/i;
/** More than a client adds in years. */
const KINDS_LIMIT = 50;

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
export class ImportState {
  readonly passedOver: PassedOver = { unknownEntries: 0, tornLines: 0, oversizedLines: 0 };
  /** The folder in which each session began. */
  readonly directories = new LRUCache<string, string>({ maxSize: REMEMBERED_SESSIONS, sizeCalculation: () => 1 });
  /** The time of each session's first prompt, in its own agent's transcript. */
  readonly beginnings = new LRUCache<string, number>({ maxSize: REMEMBERED_SESSIONS, sizeCalculation: () => 1 });
  /** How many entries there were of each unknown kind, such as `claude: banner`. */
  readonly unknownKinds = new Map<string, number>();
  bytesRead = 0;
  private readonly seen = new LRUCache<string, string>({ maxSize: REMEMBERED_ENTRIES, sizeCalculation: () => 1 });

  constructor(readonly options: ReadingOptions = {}) {}

  /** Counts an entry of an unknown kind. The kind is kept only if it is a plain name, and so holds nobody's words. */
  unknown(agentKind: string, type: unknown, count = 1): void {
    const isNamed = KIND.test(prose(type)) && this.unknownKinds.size < KINDS_LIMIT;
    const named = `${agentKind}: ${prose(type)}`;
    const kind = isNamed || this.unknownKinds.has(named) ? named : `${agentKind}: other`;
    this.unknownKinds.set(kind, (this.unknownKinds.get(kind) ?? 0) + count);
    this.passedOver.unknownEntries += count;
  }

  /** Adds what was passed over in a file, once it has proved to be that agent's transcript. */
  count(agentKind: string, more: PassedOver): void {
    if (more.unknownEntries > 0) this.unknown(agentKind, undefined, more.unknownEntries);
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
