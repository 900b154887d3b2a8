import { findHome } from '../../base/home.ts';
import type { Models } from '../../inference/types.ts';
import { type AgentEvent, agentEventSchema } from '../../protocol/events.ts';
import type { JournalEventOf, SessionRef } from '../../protocol/journal.ts';
import type { Settings } from '../../protocol/settings.ts';
import type { NoteRecord } from '../../protocol/verdict.ts';
import { Gate } from '../../session/gate/gate.ts';
import { SessionModel } from '../../session/model.ts';
import { type PreparedEvent, prepare } from '../../session/prepare.ts';
import { Session } from '../../session/session.ts';
import { type Identity, identify } from '../../store/identity.ts';
import { sessionId } from '../../store/journal.ts';
import type { BacktestReport, FixRecord } from '../guard/api.ts';
import { pastFixes } from '../guard/fix-memory.ts';
import { PAST_TURNS } from '../guard/parts.ts';
import { projectFiles } from '../guard/project-files.ts';
import { type Records, SessionGuard } from '../guard/session-guard.ts';

type Reader = Pick<Models, 'readPassages'>;

const UNREAD: Reader = { readPassages: async () => null };

interface Recording {
  ref: SessionRef;
  directory: string;
  identity: Identity;
  startTsMs: number;
  events: PreparedEvent[];
}

/** What a project's sessions so far have left behind. */
interface Past {
  fixes: Unsaved<FixRecord>;
  turns: Map<string, JournalEventOf<'turn'>>;
}

/** Stands in for a log, and writes nothing. */
class Unsaved<T extends { id: string }> extends Map<string, T> implements Records<T> {
  putUnflushed(...records: T[]): void {
    for (const record of records) this.set(record.id, record);
  }
}

/** Plays past sessions to the guard as the daemon would have, in memory. */
export class Backtest {
  private readonly recordings = new Map<string, Recording>();
  private readonly identities = new Map<string, Identity>();
  private readonly gate = new Gate(findHome());

  constructor(private readonly settings: Settings) {}

  /** Events are kept as the journal would keep them, which is a small part of a transcript. */
  async add(events: AgentEvent[]): Promise<void> {
    for (const given of events) {
      const { data } = agentEventSchema.safeParse(given);
      const event = data && this.gate.admit(data);
      if (!event || event.type === 'request') continue;
      const recording = this.recordings.get(sessionId(event)) ?? (await this.start(event));
      recording.events.push(prepare(event, recording.identity.root));
    }
  }

  /** Sessions are played oldest first, so that each knows the fixes of those before it. */
  async run(models: Reader = UNREAD): Promise<BacktestReport> {
    const report: BacktestReport = { sessions: this.recordings.size, turns: 0, toolCalls: 0, notes: [] };
    const notes = new Unsaved<NoteRecord>();
    const projects = new Map<string, Past>();
    for (const recording of [...this.recordings.values()].sort((a, b) => a.startTsMs - b.startTsMs)) {
      const { directory, identity, events } = recording;
      const project = identity.origin ?? identity.path;
      const past: Past = projects.get(project) ?? { fixes: new Unsaved(), turns: new Map() };
      projects.set(project, past);
      const session = this.open(recording.ref, notes, past, models);
      for (const event of events) await session.accept(event, { origin: 'history', directory, root: identity.root });
      for (const event of session.takeUnwritten()) {
        if (event.type === 'turn') past.turns.set(`${sessionId(recording.ref)} ${event.turnKey}`, event);
      }
      report.turns += session.added.turns;
      report.toolCalls += session.added.toolCalls;
    }
    report.notes = [...notes.values()]
      .sort((a, b) => a.tsMs - b.tsMs)
      .map(
        ({
          id: _,
          keys: __,
          capsuleIds: ___,
          delivered: ____,
          recordIds: _____,
          sinceTsMs: ______,
          text,
          ...rest
        }) => ({ ...rest, note: text }),
      );
    return report;
  }

  private async start({ agentKind, agentSessionId, directory, tsMs }: AgentEvent): Promise<Recording> {
    const identity = this.identities.get(directory) ?? (await identify(directory, () => undefined));
    const recording = { ref: { agentKind, agentSessionId }, directory, identity, startTsMs: tsMs, events: [] };
    this.identities.set(directory, identity);
    this.recordings.set(sessionId(recording.ref), recording);
    return recording;
  }

  private open(ref: SessionRef, notes: Unsaved<NoteRecord>, { fixes, turns }: Past, models: Reader): Session {
    const model = new SessionModel();
    const judge = new SessionGuard(
      {
        ref,
        notes,
        fixes,
        models,
        preferences: () => ({ off: this.settings.notes.off, isQuieted: () => false }),
        surroundings: (root, tsMs) => ({
          files: projectFiles(root),
          pastFixes: (signature) => pastFixes([...fixes.values()], signature, ref, tsMs),
          workSince: (fromTsMs) =>
            [...turns.values()]
              .filter((turn) => turn.tsMs >= fromTsMs && turn.tsMs <= tsMs)
              .slice(-PAST_TURNS)
              .map((turn) => ({ capsuleId: turn.turnKey, files: turn.touchedPaths, reply: turn.assistantText })),
          capsulesOfFixes: () => [],
          capsuleOfTurn: (turnKey) => turnKey,
        }),
      },
      model,
    );
    // The daemon logs a watcher's fault and goes on; here that would pass off a wrong count as a right one.
    const error = (details: unknown): never => {
      throw (details as { err: unknown }).err;
    };
    return new Session({ ref, model, judge, watchers: [], log: { error } });
  }
}
