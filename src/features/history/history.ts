import { UserError } from '../../base/errors.ts';
import { eachPaced } from '../../base/pace.ts';
import { turnCapsuleId } from '../../protocol/capsule.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import { replay } from '../../session/replay.ts';
import { type SessionFile, sessionId } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Workspaces } from '../../store/workspaces.ts';
import type { Outcome } from '../outcomes/api.ts';
import { inferOutcome } from '../outcomes/infer.ts';
import { recordedOutcome } from '../outcomes/logs.ts';
import { type Digest, digestSession } from './digest.ts';
import { Digests } from './digests.ts';
import { findById, notFound } from './find.ts';
import type { Selection, SessionAddress } from './selection.ts';

/** A session as the reports see it. */
export interface PastSession extends Digest {
  workspace: Workspace;
  inferred: Outcome | null;
  /** A person's word if there is one, else what was inferred. */
  outcome: Outcome | null;
}

export function addressOf({ workspace, agentKind, agentSessionId }: PastSession): SessionAddress {
  return { workspaceId: workspace.id, workspaceName: workspace.name, agentKind, agentSessionId };
}

/** False for a session that holds nothing but usage, such as a client's warm-up requests. It is billed, but not counted. */
export const hasWork = ({ turns, toolCalls }: PastSession): boolean => turns + toolCalls > 0;

/** Whether the classifier, which reads imported turns in the background, took a turn's prompt for pushback. */
function pushedBack({ capsules }: Workspace, session: SessionRef, turnKey?: string): boolean {
  return turnKey !== undefined && capsules.get(turnCapsuleId(session, turnKey))?.pushback === true;
}

/** A session with only what it did from a time on. How it set out, ended and delegated stays that of the whole. */
async function since(session: PastSession, tsMs: number): Promise<PastSession | undefined> {
  if (session.firstTsMs >= tsMs) return session;
  if (session.lastTsMs < tsMs) return undefined;
  const events = [...session.workspace.journal.read(session)];
  const part = digestSession(session, await replay(events.filter((event) => event.tsMs >= tsMs)));
  const { decision, costs } = session;
  return part && { ...session, ...part, decision, costs: { ...part.costs, delegation: costs.delegation } };
}

/** Gives cost, outcomes and workflows their sessions. */
export class History {
  /** Told of a workspace's sessions whenever they are read, so that a feature can log what is new in them. */
  readonly listeners: ((workspace: Workspace, sessions: PastSession[]) => void)[] = [];
  private readonly digests = new Digests();

  constructor(private readonly workspaces: Pick<Workspaces, 'select'>) {}

  /** Whole sessions, latest first. */
  async sessions(workspaces: Workspace[]): Promise<PastSession[]> {
    const sessions: PastSession[][] = [];
    for (const workspace of workspaces) sessions.push(await this.load(workspace, workspace.journal.sessions()));
    return sessions.flat().sort((a, b) => b.lastTsMs - a.lastTsMs || a.agentSessionId.localeCompare(b.agentSessionId));
  }

  /** What was done in a period, latest first. */
  async select({ sinceTsMs = 0, ...selection }: Selection): Promise<PastSession[]> {
    const { agentKind, agentSessionId } = selection;
    const whole = agentSessionId
      ? [await this.find(selection)]
      : await this.sessions(await this.workspaces.select(selection));
    const asked = whole.filter((session) => !agentKind || session.agentKind === agentKind);
    const parts = await Promise.all(asked.map((session) => since(session, sinceTsMs)));
    return parts.filter((session) => session !== undefined);
  }

  /** The latest session of the scope. A named one is looked for in the scope, and then everywhere. */
  async find({ agentSessionId: id, ...scope }: Omit<Selection, 'sinceTsMs'>): Promise<PastSession> {
    const among = async (where: Selection): Promise<PastSession | undefined> => {
      const sessions = (await this.select(where)).filter((session) => id || hasWork(session));
      const describe = ({ agentKind, workspace }: PastSession): string => `${agentKind} in ${workspace.name}`;
      return id ? findById(sessions, id, (session) => session.agentSessionId, describe) : sessions[0];
    };
    const near = await among(scope);
    if (near) return near;
    if (id)
      return (await among({ all: true, agentKind: scope.agentKind })) ?? notFound('session', id, 'sessions --all');
    throw new UserError(
      'No session has been recorded here. Run this in the project, or name a session with --session.',
    );
  }

  async read(workspace: Workspace, ref: SessionRef): Promise<void> {
    const file = workspace.journal.describe(sessionId(ref));
    if (file) await this.load(workspace, [file]);
  }

  /** Drops all that was read of the workspace, and makes readings under way start again. */
  erase(workspace: Workspace): void {
    this.digests.erase(workspace);
  }

  private async load(workspace: Workspace, files: SessionFile[]): Promise<PastSession[]> {
    const { erasures } = this.digests;
    const sessions: PastSession[] = [];
    await eachPaced(files, async (file) => {
      const digest = await this.digests.of(workspace, file);
      if (!digest) return;
      const { pushback, turnKey } = digest.ending.closing ?? {};
      const inferred = inferOutcome(digest.ending, pushback ?? pushedBack(workspace, digest, turnKey), digest.lastTsMs);
      sessions.push({ ...digest, workspace, inferred, outcome: recordedOutcome(workspace, digest) ?? inferred });
    });
    if (erasures !== this.digests.erasures) {
      const remaining = files.flatMap(({ id }) => workspace.journal.describe(id) ?? []);
      return this.load(workspace, remaining);
    }
    for (const listener of this.listeners) listener(workspace, sessions);
    return sessions;
  }
}
