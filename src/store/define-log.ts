import type { SessionRef } from '../protocol/journal.ts';
import { RecordLog } from './record-log.ts';
import { perWorkspace, type Workspace } from './workspace.ts';

/** A part of one session, both ends included. */
export interface Stretch extends SessionRef {
  fromTsMs: number;
  toTsMs: number;
}

/** What a record was made from. Forgetting any of it erases the record. */
export interface Sources {
  /** Capsules, and records of any log. */
  ids?: (string | undefined)[];
  stretch?: Stretch;
  /** Whole sessions, by `sessionId`. */
  sessions?: string[];
  /** The texts of a record that was stored without the ids of what it quotes. */
  untraced?: string[];
}

export interface LogSpec<T> {
  /** Its file in the workspace, without `.jsonl`. */
  name: string;
  /** What `forget` calls one record. */
  noun: string;
  /** Past this many records the oldest are dropped, but for those that `isKept`. */
  limit?: { records: number; tsMs(record: T): number; isKept?(record: T): boolean };
  /** What a record is looked up by, other than its id. */
  keys?(record: T): string[];
  sources(record: T): Sources;
  /** Its own words: what `forget` shows, and what a note would have quoted. */
  text?(record: T): string;
  /** What stays of a record whose source is forgotten, such as the user's verdict on it. */
  remnant?(record: T, workspace: Workspace): T | undefined;
}

export interface Log<T extends { id: string } = { id: string }> extends LogSpec<T> {
  of(workspace: Workspace): RecordLog<T>;
}

/** Declares a log that every workspace has. A feature lists it in `logs`, and erasing and trimming follow from that. */
export function defineLog<T extends { id: string }>(spec: LogSpec<T>): Log<T> {
  return {
    ...spec,
    of: perWorkspace((workspace) => new RecordLog<T>(workspace.path(`${spec.name}.jsonl`), spec.limit, spec.keys)),
  };
}
