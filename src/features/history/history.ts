import { eachPaced } from '../../base/pace.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import { type SessionFile, sessionId } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import { counted, type Policy } from '../cost/delegation.ts';
import { delegationsLog, owedLines } from '../cost/logs.ts';
import type { Outcome, SessionPlace } from '../outcomes/api.ts';
import { inferOutcome } from '../outcomes/infer.ts';
import { logReadings, type Reading, recordedOutcome } from '../outcomes/logs.ts';
import type { Digest } from './digest.ts';
import { Digests } from './digests.ts';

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

export function placeOf({ workspace, agentKind, agentSessionId }: PastSession): SessionPlace {
  return { workspaceId: workspace.id, workspaceName: workspace.name, agentKind, agentSessionId };
}

/** Gives the reports their sessions, and logs what it finds out in reading them. */
export class History {
  private readonly digests = new Digests();
  private readonly logged = new WeakMap<Digest, string>();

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

  /** Drops all that was read of the workspace, and makes readings under way start again. */
  erase(workspace: Workspace): void {
    this.digests.erase(workspace);
  }

  private async load(workspace: Workspace, files: SessionFile[]): Promise<PastSession[]> {
    const { erasures } = this.digests;
    const read: Reading[] = [];
    await eachPaced(files, async (file) => {
      const digest = await this.digests.of(workspace, file);
      if (digest) read.push({ digest, inferred: this.infer(workspace, digest) });
    });
    if (erasures !== this.digests.erasures) {
      const remaining = files.flatMap(({ id }) => workspace.journal.describe(id) ?? []);
      return this.load(workspace, remaining);
    }
    this.log(workspace, read);
    return read.map(({ digest, inferred }) => ({
      ...digest,
      workspace,
      outcome: recordedOutcome(workspace, digest) ?? inferred,
    }));
  }

  private infer(workspace: Workspace, digest: Digest): Outcome | null {
    const { pushback, turnKey } = digest.ending.closing ?? {};
    const pushedBack = pushback ?? (turnKey !== undefined && this.sources.pushedBack(workspace, digest, turnKey));
    return inferOutcome(digest.ending, pushedBack, digest.lastTsMs);
  }

  /** Brings the logs up to date: the tools used, the inferred outcomes, and what violations really cost. */
  private log(workspace: Workspace, read: Reading[]): void {
    const policy = this.sources.policy();
    const stateOf = ({ inferred }: Reading): string => `${policy} ${inferred?.result}`;
    const changed = read.filter((reading) => this.logged.get(reading.digest) !== stateOf(reading));
    if (changed.length === 0) return;
    logReadings(workspace, changed);
    const owed = changed.flatMap(({ digest }) =>
      owedLines(workspace, digest, policy, counted(digest.costs.delegation.violations, policy)),
    );
    delegationsLog.of(workspace).put(...owed);
    for (const reading of changed) this.logged.set(reading.digest, stateOf(reading));
  }
}

/** False for a session that holds nothing but usage, such as a client's warm-up requests. It is billed, but not counted. */
export function hasWork({ turns, toolCalls }: PastSession): boolean {
  return turns + toolCalls > 0;
}
