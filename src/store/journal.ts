import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { constants, gunzipSync, gzipSync } from 'node:zlib';
import { messageOf } from '../base/errors.ts';
import { replaceFile } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import type { JournalEvent, JournalEventOf, SessionRef } from '../protocol/journal.ts';
import { decodeLine, encodeLine, splitLines } from './lines.ts';
import { LogFile } from './log-file.ts';

/** The first line of each file says whose it is. */
type Header = { type: 'session' } & SessionRef;

export interface SessionFile extends SessionRef {
  /** Names its files, and is safe in a path or a URL. */
  id: string;
  /** Changes whenever its events do. */
  bytes: number;
  modifiedMs: number;
  /** Whether all of it is compressed. */
  sealed: boolean;
}

/** Holds a header whose two names are as long as the protocol allows. */
const HEADER_BYTES = 16_384;

export function sessionId({ agentKind, agentSessionId }: SessionRef): string {
  return hash(agentKind, agentSessionId);
}

/** As long as the ids that clients draw at random. Shorter ones, such as counters, recur in unrelated sessions. */
export function isUniqueId(id: string): boolean {
  return id.length >= 24;
}

/** The last version of each turn among a session's events. */
export function latestTurns(events: Iterable<JournalEvent>): JournalEventOf<'turn'>[] {
  const latest = new Map<string, JournalEventOf<'turn'>>();
  for (const event of events) {
    if (event.type !== 'turn') continue;
    latest.delete(event.replacesKey ?? '');
    latest.set(event.turnKey, event);
  }
  return [...latest.values()];
}

/** A workspace's events: for each session a log that grows, and an archive into which that is compressed. */
export class Journal {
  private readonly headers = new Map<string, SessionRef>();
  private readonly damage: string[] = [];

  constructor(private readonly folder: string) {}

  sessions(): SessionFile[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    const ids = new Set(names.flatMap((name) => /^(\w+)\.jsonl(?:\.gz)?$/.exec(name)?.[1] ?? []));
    return [...ids].flatMap((id) => this.describe(id) ?? []);
  }

  /** Undefined for a session with no events. */
  describe(id: string): SessionFile | undefined {
    const { log, archive } = this.files(id);
    const [open, packed] = [log, archive].map(({ path }) => statSync(path, { throwIfNoEntry: false }));
    const latest = open ?? packed;
    const session = latest && this.header(id);
    if (!session) return undefined;
    return {
      ...session,
      id,
      bytes: (open?.size ?? 0) + (packed?.size ?? 0),
      modifiedMs: latest.mtimeMs,
      sealed: !open,
    };
  }

  /** In order. It reads as it goes, so a caller may pause between events. */
  *read(session: SessionRef): Generator<JournalEvent> {
    let seq = 0;
    for (const record of this.records(sessionId(session))) {
      // A crash while sealing leaves events in both files.
      if (record.type === 'session' || !(record.seq > seq)) continue;
      seq = record.seq;
      yield record;
    }
  }

  /** Durable on return. */
  append(session: SessionRef, events: JournalEvent[]): void {
    if (events.length === 0) return;
    const id = sessionId(session);
    const { log } = this.files(id);
    const isHeaded = log.size > 0 && this.header(id) !== undefined;
    log.append(isHeaded ? events : [headerOf(session), ...events]);
  }

  /** Moves the session's log into its archive. */
  seal(session: SessionRef): void {
    const { log, archive } = this.files(sessionId(session));
    if (log.size === 0) return;
    const added = gzipSync(Buffer.concat([readFileSync(log.path), Buffer.from('\n')]));
    replaceFile(archive.path, [archive.bytesAt(0, archive.size), added]);
    rmSync(log.path);
  }

  /** Replaces all of a session's events. With none left, its files go. */
  rewrite(session: SessionRef, events: JournalEvent[]): void {
    const { log, archive } = this.files(sessionId(session));
    // Sealing first leaves one file to replace, so no crash can mix the old events with the new.
    this.seal(session);
    for (const path of [log.path, `${archive.path}.damaged`]) rmSync(path, { force: true });
    if (events.length === 0) rmSync(archive.path, { force: true });
    else replaceFile(archive.path, gzipSync(Buffer.concat([headerOf(session), ...events].map(encodeLine))));
  }

  problems(): string[] {
    return this.damage;
  }

  private files(id: string): Record<'log' | 'archive', LogFile<JournalEvent | Header>> {
    const path = join(this.folder, `${id}.jsonl`);
    return { log: new LogFile(path), archive: new LogFile(`${path}.gz`) };
  }

  private header(id: string): SessionRef | undefined {
    if (this.headers.has(id)) return this.headers.get(id);
    for (const record of this.records(id, HEADER_BYTES)) {
      if (record.type !== 'session') continue;
      this.headers.set(id, { agentKind: record.agentKind, agentSessionId: record.agentSessionId });
      break;
    }
    return this.headers.get(id);
  }

  private *records(id: string, archiveBytes?: number): Generator<JournalEvent | Header> {
    const { log, archive } = this.files(id);
    for (const { bytes } of splitLines(archive.size > 0 ? this.unpack(archive, archiveBytes) : [])) {
      const record = decodeLine<JournalEvent | Header>(bytes);
      if (typeof record !== 'string') yield record;
    }
    for (const { record } of log.scan()) yield record;
  }

  private unpack(archive: LogFile<object>, bytes = archive.size): Buffer[] {
    try {
      return [gunzipSync(archive.bytesAt(0, bytes), { finishFlush: constants.Z_SYNC_FLUSH })];
    } catch (error) {
      // Set aside, so that later events are not sealed behind the damage.
      renameSync(archive.path, `${archive.path}.damaged`);
      this.damage.push(
        `${archive.path} is damaged (${messageOf(error)}) and was set aside. Its capsules are unharmed.`,
      );
      return [];
    }
  }
}

function headerOf({ agentKind, agentSessionId }: SessionRef): Header {
  return { type: 'session', agentKind, agentSessionId };
}
