import { setTimeout as sleep } from 'node:timers/promises';
import { sumBy } from 'es-toolkit';
import type { Background } from '../../base/background.ts';
import { giveWay } from '../../base/pace.ts';
import { turnCapsuleId } from '../../protocol/capsule.ts';
import type { JournalEvent, SessionRef } from '../../protocol/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import { writeCapsules } from './capsule-writer.ts';
import { Chunker } from './chunker.ts';
import type { PendingTurn } from './turn-capsule.ts';

/** Turns extracted in one go: about 10 ms, after which requests are let through. */
const SLICE = 8;
/** An import waits while this many turns are held in memory. */
const MAX_HELD = 512;
const ROOM_POLL_MS = 10;

interface Lane {
  chunker: Chunker;
  /** Flushed turns by capsule id. One stays until its capsule is on disk. */
  ready: Map<string, PendingTurn>;
}

/** Turns the journal's turns into capsules, in the background. */
export class Recorder {
  private readonly lanes = new Map<Workspace, Lane>();

  constructor(private readonly background: Background) {
    background.addBacklog({
      stage: 'keywords',
      count: () => this.held,
      flush: () => {
        for (const { chunker } of this.lanes.values()) chunker.flush();
      },
    });
  }

  /** Turns that are in a journal and not yet in a capsule. */
  get held(): number {
    return sumBy([...this.lanes.values()], ({ chunker, ready }) => chunker.size + ready.size);
  }

  take(workspace: Workspace, session: SessionRef, events: JournalEvent[]): void {
    for (const event of events) {
      if (event.type === 'turn') this.lane(workspace).chunker.add({ session, turn: event });
      else if (event.type === 'session-end') this.lanes.get(workspace)?.chunker.flush();
    }
  }

  /** Writes the latest turns at once, for a reader that cannot wait for the background. */
  storeNow(workspace: Workspace, limit = SLICE): void {
    const lane = this.lanes.get(workspace);
    lane?.chunker.flush();
    if (lane?.ready.size) this.store(workspace, [...lane.ready.keys()].slice(-limit));
  }

  /** Resolves when there is room for more turns, or when no work under way could make any. */
  async room(): Promise<void> {
    while (this.held > MAX_HELD && this.background.isBusy('keywords')) await sleep(ROOM_POLL_MS);
  }

  private lane(workspace: Workspace): Lane {
    const lane = this.lanes.get(workspace) ?? {
      ready: new Map(),
      chunker: new Chunker((turns) => this.enqueue(workspace, turns)),
    };
    this.lanes.set(workspace, lane);
    return lane;
  }

  private enqueue(workspace: Workspace, turns: PendingTurn[]): void {
    const { ready } = this.lane(workspace);
    for (const pending of turns) {
      const { session, turn } = pending;
      const id = turnCapsuleId(session, turn.turnKey);
      if (turn.replacesKey) ready.delete(turnCapsuleId(session, turn.replacesKey));
      if (turn.seq >= (ready.get(id)?.turn.seq ?? 0)) ready.set(id, pending);
    }
    this.background.run('keywords', `write the capsules of ${workspace.id}`, async () => {
      const ids = [...ready.keys()];
      const errors: unknown[] = [];
      for (let at = 0; at < ids.length && !this.background.stopping.aborted; at += SLICE) {
        errors.push(...this.store(workspace, ids.slice(at, at + SLICE)));
        await giveWay();
      }
      if (errors.length > 0) throw errors[0];
    });
  }

  private store(workspace: Workspace, ids: string[]): unknown[] {
    const { ready } = this.lane(workspace);
    const turns = ids.flatMap((id) => ready.get(id) ?? []);
    const failed = writeCapsules(turns, workspace.capsules);
    for (const id of ids) if (!failed.has(ready.get(id) as PendingTurn)) ready.delete(id);
    return [...failed.values()];
  }
}
