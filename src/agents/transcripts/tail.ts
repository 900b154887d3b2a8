import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { codeOf } from '../../base/errors.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import { Entries } from './entries.ts';
import { CHUNK_BYTES, LineCutter } from './lines.ts';
import { ImportState } from './reading.ts';

/** Covers any one turn. The first read of a long session drops what is older, which `waymark import` can store. */
const EVENTS_LIMIT = 2000;

interface Position {
  inode: number;
  offset: number;
  cutter: LineCutter;
  entries: Entries;
}

/** Follows a transcript that a client is still writing. */
export class TranscriptTail {
  private position: Position | undefined;
  private lastRead: Promise<unknown> = Promise.resolve();

  constructor(private readonly path: string) {}

  /**
   * The events that are new since the last read, then the open turn as it stands: its `stop`, if it has a final
   * reply so far, and its `turn`. Those two come again with each read. A file not yet written gives nothing.
   */
  read(): Promise<AgentEvent[]> {
    const read = this.lastRead.then(() => this.readOn());
    this.lastRead = read.catch(() => undefined);
    return read;
  }

  /** How many entries of each unknown kind were read since the last time. */
  takeUnknown(agentKind: string): [kind: string, count: number][] {
    if (!this.position) return [];
    const { reading, passedOver } = this.position.entries;
    if (passedOver.unknownEntries > 0) reading.unknown(agentKind, undefined, passedOver.unknownEntries);
    const kinds = [...reading.unknownKinds];
    passedOver.unknownEntries = 0;
    reading.unknownKinds.clear();
    return kinds;
  }

  private async readOn(): Promise<AgentEvent[]> {
    const file = await stat(this.path).catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT') throw error;
    });
    if (!file?.isFile()) return [];
    if (this.position?.inode !== file.ino || this.position.offset > file.size) {
      const entries = new Entries(this.path, new ImportState());
      this.position = { inode: file.ino, offset: 0, cutter: new LineCutter(), entries };
    }
    const position = this.position;
    const { cutter, entries } = position;
    let events: AgentEvent[] = [];
    for await (const chunk of createReadStream(this.path, { start: position.offset, highWaterMark: CHUNK_BYTES })) {
      position.offset += chunk.length;
      for (const line of cutter.cut(chunk)) entries.addLine(line);
      events = events.concat(entries.conversation?.outbox.takeSettled() ?? []).slice(-EVENTS_LIMIT);
    }
    const { conversation } = entries;
    return conversation ? events.concat(conversation.outbox.takeAll(), conversation.closingEvents()) : [];
  }
}
