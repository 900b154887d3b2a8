import { setImmediate as breathe } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { JournalEvent, SessionRef } from '../protocol/journal.ts';
import type { Outcome, SessionPlace } from '../protocol/learning-outcomes.ts';
import { type SessionFile, sessionId } from '../store/journal.ts';
import type { Workspace } from '../store/workspace.ts';
import { counted, type Policy } from './cost/delegation.ts';
import { delegationsOf, owedLines } from './cost/logs.ts';
import { type Digest, digestSession } from './digest.ts';
import { inferOutcome } from './outcomes/infer.ts';
import { appendChanged, decisionLine, decisionsOf, outcomeLine, outcomesOf, recordedOutcome } from './outcomes/logs.ts';

/** A session as the reports see it. */
export interface PastSession extends Digest {
  workspace: Workspace;
  /** A person's word if there is one, else what was inferred. */
  outcome: Outcome | null;
}

export interface HistorySources {
  policy(): Policy;
  /** Whether the classifier, which reads imported turns in the background, took a turn's prompt for pushback. */
  pushedBack(workspace: Workspace, session: SessionRef, turnKey: string): boolean;
}

/** How long reading holds the event loop before it lets a hook through. */
const SLICE_MS = 4;
/** In steps, with a digest's other parts weighing as much as 20: about 40 MB, or 5,000 usual sessions. */
const CACHE = { maxSize: 200_000, baseSize: 20 };

export function placeOf({ workspace, agentKind, agentSessionId }: PastSession): SessionPlace {
  return { workspaceId: workspace.id, workspaceName: workspace.name, agentKind, agentSessionId };
}

/** Reads sessions from their journals, once for each change, and logs what it finds out. */
export class History {
  private readonly cache = new LRUCache<string, { version: string; digest?: Digest }>({
    maxSize: CACHE.maxSize,
    sizeCalculation: ({ digest }) => CACHE.baseSize + (digest?.steps.length ?? 0),
  });
  private sliceEnd = 0;
  private erasures = 0;

  constructor(private readonly sources: HistorySources) {}

  /** Latest first. */
  async sessions(workspaces: Workspace[]): Promise<PastSession[]> {
    const sessions: PastSession[][] = [];
    for (const workspace of workspaces) sessions.push(await this.load(workspace, workspace.journal.sessions()));
    return sessions.flat().sort((a, b) => b.lastTsMs - a.lastTsMs || a.agentSessionId.localeCompare(b.agentSessionId));
  }

  async session(workspace: Workspace, ref: SessionRef): Promise<PastSession | undefined> {
    const file = workspace.journal.describe(sessionId(ref));
    return file && (await this.load(workspace, [file]))[0];
  }

  async events(workspace: Workspace, ref: SessionRef): Promise<JournalEvent[]> {
    const events: JournalEvent[] = [];
    for (const event of workspace.journal.read(ref)) {
      events.push(event);
      if (performance.now() > this.sliceEnd) await this.pause();
    }
    return events;
  }

  /** Drops all that was read, and makes readings under way start again. */
  erase(): void {
    this.cache.clear();
    this.erasures++;
  }

  private async pause(): Promise<void> {
    await breathe();
    this.sliceEnd = performance.now() + SLICE_MS;
  }

  private async load(workspace: Workspace, files: SessionFile[]): Promise<PastSession[]> {
    const { erasures } = this;
    const read: { digest: Digest; inferred: Outcome | null }[] = [];
    for (const file of files) {
      const digest = await this.digest(workspace, file);
      if (digest) read.push({ digest, inferred: this.infer(workspace, digest) });
      if (performance.now() > this.sliceEnd) await this.pause();
    }
    if (erasures !== this.erasures) {
      this.cache.clear();
      return this.load(
        workspace,
        files.flatMap(({ id }) => workspace.journal.describe(id) ?? []),
      );
    }
    this.log(workspace, read);
    return read.map(({ digest, inferred }) => ({
      ...digest,
      workspace,
      outcome: recordedOutcome(workspace, digest) ?? inferred,
    }));
  }

  private async digest(workspace: Workspace, file: SessionFile): Promise<Digest | undefined> {
    const key = `${workspace.id} ${file.id}`;
    const version = `${file.bytes} ${file.modifiedMs}`;
    const cached = this.cache.get(key);
    if (cached?.version === version) return cached.digest;
    const digest = digestSession(file, await this.events(workspace, file));
    this.cache.set(key, { version, digest });
    return digest;
  }

  private infer(workspace: Workspace, digest: Digest): Outcome | null {
    const { pushback, turnKey } = digest.ending.closing ?? {};
    const pushedBack = pushback ?? (turnKey !== undefined && this.sources.pushedBack(workspace, digest, turnKey));
    return inferOutcome(digest.ending, pushedBack, digest.lastTsMs);
  }

  /** Brings the logs up to date: the tools used, the inferred outcomes, and what violations really cost. */
  private log(workspace: Workspace, read: { digest: Digest; inferred: Outcome | null }[]): void {
    const policy = this.sources.policy();
    appendChanged(
      decisionsOf(workspace),
      read.flatMap(({ digest }) => (digest.decision ? decisionLine(digest, digest.decision) : [])),
    );
    appendChanged(
      outcomesOf(workspace),
      read.flatMap(({ digest, inferred }) => (inferred ? outcomeLine(digest, inferred) : [])),
    );
    delegationsOf(workspace).put(
      ...read.flatMap(({ digest }) =>
        owedLines(workspace, digest, policy, counted(digest.costs.delegation.violations, policy)),
      ),
    );
  }
}
