import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { constants, gunzipSync, gzipSync } from 'node:zlib';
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
    const { log } = this.files(sessionId(session));
    if (events.length > 0) log.append(log.size > 0 ? events : [headerOf(session), ...events]);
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
    rmSync(log.path, { force: true });
    if (events.length === 0) rmSync(archive.path, { force: true });
    else replaceFile(archive.path, gzipSync(Buffer.concat([headerOf(session), ...events].map(encodeLine))));
  }

  private files(id: string): Record<'log' | 'archive', LogFile<JournalEvent | Header>> {
    const path = join(this.folder, `${id}.jsonl`);
    return { log: new LogFile(path), archive: new LogFile(`${path}.gz`) };
  }

  private header(id: string): SessionRef | undefined {
    if (!this.headers.has(id)) {
      const [first] = this.records(id, HEADER_BYTES);
      if (first?.type === 'session')
        this.headers.set(id, { agentKind: first.agentKind, agentSessionId: first.agentSessionId });
    }
    return this.headers.get(id);
  }

  private *records(id: string, archiveBytes?: number): Generator<JournalEvent | Header> {
    const { log, archive } = this.files(id);
    if (archive.size > 0) {
      const packed = archive.bytesAt(0, archiveBytes ?? archive.size);
      for (const { bytes } of splitLines([gunzipSync(packed, { finishFlush: constants.Z_SYNC_FLUSH })])) {
        const record = decodeLine<JournalEvent | Header>(bytes);
        if (typeof record !== 'string') yield record;
      }
    }
    for (const { record } of log.scan()) yield record;
  }
}

function headerOf({ agentKind, agentSessionId }: SessionRef): Header {
  return { type: 'session', agentKind, agentSessionId };
}
