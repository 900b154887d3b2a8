import { LRUCache } from 'lru-cache';
import type { JournalEvent, SessionRef } from '../protocol/journal.ts';
import { sessionId } from '../store/journal.ts';
import type { Workspace } from '../store/workspace.ts';
import { SessionModel } from './model.ts';
import { replay } from './replay.ts';
import { Session, type SessionParts } from './session.ts';

/** More than anyone runs at once. Any other is rebuilt from its journal when it is next heard from. */
const MAX_IN_MEMORY = 64;

export interface SessionsOptions {
  partsOf(workspace: Workspace, ref: SessionRef, model: SessionModel): SessionParts;
  /** Told of events once they are on disk. */
  onWritten(workspace: Workspace, ref: SessionRef, events: JournalEvent[]): void;
}

/** Runs the work on each session in the order asked, and keeps its memory and its journal in step. */
export class Sessions {
  private readonly loaded = new LRUCache<string, Session>({ max: MAX_IN_MEMORY });
  private readonly lanes = new Map<string, Promise<unknown>>();

  constructor(private readonly options: SessionsOptions) {}

  /** Resolves once all that `action` added is on disk, with one fsync. */
  use<T>(workspace: Workspace, ref: SessionRef, action: (session: Session) => Promise<T>): Promise<T> {
    return this.inLane(workspace, ref, async (key) => {
      const session = this.loaded.get(key) ?? (await this.load(workspace, ref));
      // Should the write fail, the session would remember what the journal does not.
      this.loaded.delete(key);
      const result = await action(session);
      const events = session.takeUnwritten();
      workspace.journal.append(ref, events);
      this.loaded.set(key, session);
      this.options.onWritten(workspace, ref, events);
      return result;
    });
  }

  /** Runs `change` on a session's files while nothing else uses them. */
  alter<T>(workspace: Workspace, ref: SessionRef, change: () => T | Promise<T>): Promise<T> {
    return this.inLane(workspace, ref, async (key) => {
      this.loaded.delete(key);
      return change();
    });
  }

  private async load(workspace: Workspace, ref: SessionRef): Promise<Session> {
    const model = new SessionModel();
    const session = new Session(this.options.partsOf(workspace, ref, model));
    await replay(workspace.journal.read(ref), model, (event) => session.observe(event));
    return session;
  }

  private inLane<T>(workspace: Workspace, ref: SessionRef, action: (key: string) => Promise<T>): Promise<T> {
    const key = `${workspace.id} ${sessionId(ref)}`;
    const result = (this.lanes.get(key) ?? Promise.resolve()).then(() => action(key));
    const release = (): void => {
      if (this.lanes.get(key) === lane) this.lanes.delete(key);
    };
    const lane = result.then(release, release);
    this.lanes.set(key, lane);
    return result;
  }
}
