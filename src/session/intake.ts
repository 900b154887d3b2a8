import { setImmediate as nextTick } from 'node:timers/promises';
import { groupBy, maxBy } from 'es-toolkit';
import { eachPaced, giveWay, inSlices } from '../base/pace.ts';
import { within } from '../base/within.ts';
import type { Reading } from '../inference/types.ts';
import { turnCapsuleId } from '../protocol/capsule.ts';
import type { Stored } from '../protocol/core.ts';
import type { AgentEvent, Origin } from '../protocol/events.ts';
import type { SessionRef } from '../protocol/journal.ts';
import { spansOf } from '../store/forgotten.ts';
import { isUniqueId, sessionId } from '../store/journal.ts';
import { notesLog } from '../store/notes-log.ts';
import { perWorkspace, type Workspace } from '../store/workspace.ts';
import type { Place } from '../store/workspaces.ts';
import type { Services } from './feature.ts';
import { ForkCopies } from './fork-copies.ts';
import { BarredTurns } from './gate/barred-turns.ts';
import { type PreparedEvent, prepare } from './prepare.ts';
import type { Arrival, GivenNote, Session } from './session.ts';
import type { Sessions } from './sessions.ts';

/** A session in a folder. Without an id it is that agent's last one in the workspace. */
export interface SessionAddress {
  directory: string;
  agentKind: string;
  agentSessionId?: string;
}

type Unaddressed<Event> = Event extends AgentEvent ? Omit<Event, 'agentSessionId'> & SessionAddress : never;
export type Submission = Unaddressed<AgentEvent>;

/** A hook has a second in all; an encoder that takes longer than this is not waited for. */
const READING_DEADLINE_MS = 600;

/** What came of an event. */
export interface Answer {
  note: GivenNote | null;
  reading?: Reading;
}

/** What the intake needs of whatever makes capsules of the turns. */
export interface TurnRecorder {
  /** Writes the latest turns at once. */
  storeNow(workspace: Workspace): void;
  /** Resolves when it can take more turns. */
  room(): Promise<void>;
}

/** The one way in for events: whatever it answers is on disk. */
export class Intake {
  private readonly inFlight = new Set<Promise<unknown>>();
  private readonly forkCopies: ForkCopies;
  /** A transcript tells of turns again after the hooks have, so each is followed apart. */
  private readonly barred = { reported: new BarredTurns(), read: new BarredTurns() };
  private readonly lastSessions = perWorkspace(() => new Map<string, string>());

  constructor(
    private readonly services: Services,
    private readonly sessions: Sessions,
    private readonly recorder: TurnRecorder,
  ) {
    this.forkCopies = new ForkCopies(services.workspaces);
  }

  /** Events of one session and folder are taken in the order submitted. */
  async submit(submission: Submission, origin: Origin): Promise<Answer> {
    const { models, gate } = this.services;
    const given = { agentSessionId: '', ...submission } as AgentEvent;
    const admitted = this.admit(given, this.barred.reported);
    if (!admitted) return { note: null };
    const answer = await this.at(submission, async ({ workspace, root }, ref) => {
      if (gate.isPaused(workspace, admitted)) return undefined;
      if (origin === 'live') {
        if (models.state === 'cold') void models.load();
        this.lastSessions(workspace).set(ref.agentKind, ref.agentSessionId);
        // A brief must know of the turn that ended a moment ago.
        if (submission.type === 'session-start') this.recorder.storeNow(workspace);
      }
      const at = { origin, directory: submission.directory, root, isSpooled: origin === 'history' };
      return this.sessions.use(workspace, ref, (session) =>
        this.accept(session, prepare({ ...admitted, ...ref }, root), at),
      );
    });
    return answer ?? { note: null };
  }

  /** Takes history, with one fsync for each session's events. Hooks overtake it. */
  async submitAll(events: AgentEvent[], origin: Exclude<Origin, 'live'>): Promise<Stored> {
    const stored: Stored = { sessions: 0, turns: 0, toolCalls: 0, skipped: 0, workspaceIds: [] };
    // Every batch takes its place at once, so that requests sent one behind the other stay in order.
    const admitted = events.flatMap((event) => this.admit(event, this.barred.read) ?? []);
    stored.skipped = events.length - admitted.length;
    const batches = batchesOf(admitted).map(async (batch) => {
      const taken = await this.at(
        batch[0],
        (place, ref) => this.takeBatch(batch, place, ref, stored, origin),
        this.holderOf(batch),
      );
      if (!taken) stored.skipped += batch.length;
    });
    await Promise.all(batches);
    return stored;
  }

  /** Records a session's turn in progress from the events seen so far. A `turn` event may revise it later. */
  async closeTurn(address: SessionAddress, origin: Origin = 'live'): Promise<void> {
    await this.at(address, ({ workspace, root }, ref) =>
      this.sessions.use(workspace, ref, (session) => session.closeTurn({ origin, directory: address.directory, root })),
    );
  }

  /**
   * Corrects whether notes reached the agent. They are journaled before the answer leaves, so a miss shows only
   * afterwards. The event itself is changed, and with it the guard's memory and whatever else reads the journal.
   */
  markDelivered(address: Required<SessionAddress>, notes: GivenNote[], delivered: boolean): Promise<void> {
    if (notes.length === 0) return Promise.resolve();
    const ids = new Set(notes.map(({ id }) => id));
    const mark = async (): Promise<void> => {
      // The answer that carries the notes leaves first.
      await nextTick();
      const { workspace } = await this.services.workspaces.open(address.directory);
      await this.sessions.alter(workspace, address, () => {
        const events = [...workspace.journal.read(address)];
        const wrong = events.filter(
          (event) => event.type === 'note' && ids.has(event.id) && event.delivered !== delivered,
        );
        for (const event of wrong) Object.assign(event, { delivered });
        if (wrong.length > 0) workspace.journal.rewrite(address, events);
        const log = notesLog.of(workspace);
        for (const record of [...ids].flatMap((id) => log.get(id) ?? [])) log.put({ ...record, delivered });
      });
    };
    return this.track(mark().catch((error) => this.services.log.error({ err: error }, 'could not correct a note')));
  }

  /** Resolves when the events submitted so far have been answered. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.inFlight);
  }

  private async takeBatch(
    batch: Batch,
    { workspace, root }: Place,
    ref: SessionRef,
    stored: Stored,
    origin: Origin,
  ): Promise<true> {
    const open = batch.filter((event) => !this.services.gate.isPaused(workspace, event));
    stored.skipped += batch.length - open.length;
    // This goes on while the batch before it waits for the reader.
    const preparing = inSlices(open, (event) => [{ event: prepare(event, root), directory: event.directory }], giveWay);
    preparing.catch(() => undefined);
    await this.sessions.use(workspace, ref, async (session) => {
      await this.recorder.room();
      const before = { ...session.added };
      await eachPaced(
        await preparing,
        ({ event, directory }) =>
          this.forkCopies.isCopy(ref, event) ? undefined : this.accept(session, event, { origin, directory, root }),
        giveWay,
      );
      for (const what of ['sessions', 'turns', 'toolCalls'] as const)
        stored[what] += session.added[what] - before[what];
    });
    if (!stored.workspaceIds.includes(workspace.id)) stored.workspaceIds.push(workspace.id);
    return true;
  }

  /** The workspace that has stored or forgotten this session. Anywhere else it would double, or come back. */
  private holderOf(batch: Batch): Workspace | undefined {
    const [session] = batch;
    const ids = batch.flatMap((event) =>
      'turnKey' in event && event.turnKey ? turnCapsuleId(session, event.turnKey) : [],
    );
    const holds = (workspace: Workspace): boolean => {
      if (!workspace.journal.describe(sessionId(session)) && spansOf(workspace, session).length === 0) return false;
      const { capsules } = workspace;
      return (
        isUniqueId(session.agentSessionId) || ids.some((id) => capsules.entries.has(id) || capsules.forgotten.has(id))
      );
    };
    return this.services.workspaces.all().find(holds);
  }

  private admit(event: AgentEvent, barred: BarredTurns): AgentEvent | undefined {
    return barred.follow(event, this.services.gate.admit(event));
  }

  /** Runs `action` in the address's workspace, unless that is closed now. */
  private async at<T>(
    address: SessionAddress & { remote?: string },
    action: (place: Place, ref: SessionRef) => Promise<T>,
    holder?: Workspace,
  ): Promise<T | undefined> {
    const { directory, agentKind } = address;
    const { gate, workspaces } = this.services;
    if (gate.closure(directory)) return undefined;
    const result = workspaces.open(directory, holder, address.remote).then((place) => {
      if (gate.isPaused(place.workspace)) return undefined;
      const agentSessionId = address.agentSessionId ?? this.lastSession(place, agentKind);
      return action(place, { agentKind, agentSessionId });
    });
    return this.track(result);
  }

  private track<T>(work: Promise<T>): Promise<T> {
    this.inFlight.add(work);
    return work.finally(() => this.inFlight.delete(work));
  }

  private lastSession({ workspace }: Place, agentKind: string): string {
    const remembered = this.lastSessions(workspace).get(agentKind);
    if (remembered) return remembered;
    const own = workspace.journal.sessions().filter((session) => session.agentKind === agentKind);
    return maxBy(own, ({ modifiedMs }) => modifiedMs)?.agentSessionId ?? 'default';
  }

  private async accept(session: Session, event: PreparedEvent, at: Arrival): Promise<Answer> {
    const isHeard = event.type === 'prompt' && at.origin !== 'history';
    const reading = isHeard ? await this.read(event.text, session, at.origin) : undefined;
    if (!reading) return { note: await session.accept(event, at) };
    const felt = { emotion: reading.emotion, pushback: reading.pushback };
    return { note: await session.accept({ ...event, ...felt }, { ...at, reading }), reading };
  }

  private async read(text: string, session: Session, origin: Origin): Promise<Reading | undefined> {
    const { models, log } = this.services;
    const asked = models.read(text, 'interactive');
    const reading = (origin === 'live' ? within(READING_DEADLINE_MS, asked) : asked).catch((error) =>
      log.error({ err: error }, 'could not read a prompt'),
    );
    // The request is on its way to the child once the promises in between have run.
    await nextTick();
    session.foresee(text);
    return (await reading) ?? undefined;
  }
}

/** The events of one session in one folder. */
type Batch = [AgentEvent, ...AgentEvent[]];

function batchesOf(events: AgentEvent[]): Batch[] {
  const keyOf = ({ directory, agentKind, agentSessionId }: AgentEvent): string =>
    `${directory}\0${agentKind}\0${agentSessionId}`;
  return Object.values(groupBy(events, keyOf)) as Batch[];
}
