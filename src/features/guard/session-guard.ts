import { remember } from '../../base/recent.ts';
import type { TurnAssessment } from '../../protocol/evaluation.ts';
import type { Origin } from '../../protocol/events.ts';
import type { JournalEvent, JournalEventOf, SessionRef } from '../../protocol/journal.ts';
import type { Finding, Note, NoteRecord } from '../../protocol/verdict.ts';
import type { SessionModel } from '../../session/model.ts';
import { readWording } from '../../text/read-prompt.ts';
import { type FollowUp, followUp } from './aftermath.ts';
import type { FixRecord } from './api.ts';
import { assessTurn } from './assess.ts';
import { Controller, type Preferences } from './controller.ts';
import { DETECTORS } from './detectors/index.ts';
import { lessons } from './fix-memory.ts';
import type { Scene, Surroundings } from './scene.ts';
import { SessionState } from './state/session.ts';

export interface Records<T> {
  get(id: string): T | undefined;
  putUnflushed(...records: T[]): void;
}

/** What a guard is given: the daemon's logs, or a backtest's stand-ins for them. */
export interface GuardParts {
  ref: SessionRef;
  notes: Records<NoteRecord>;
  fixes: Records<FixRecord>;
  /** Undefined while notes are switched off. */
  preferences(): Preferences | undefined;
  surroundings(root: string, tsMs: number): Surroundings;
}

interface Occasion {
  event: JournalEvent;
  origin: Origin;
  root: string;
}

/** What follows a note shows within a few events, long before this many more notes. */
const FOLLOWED_NOTES = 8;
const DETECTED = new Set<JournalEvent['type']>(['prompt', 'before-tool', 'tool', 'stop']);

/** Watches one session: finds trouble, chooses what is said, and judges each turn. */
export class SessionGuard {
  private readonly session: SessionState;
  private readonly controller = new Controller();
  private followed: { id: string; agentId?: string; outcome: FollowUp }[] = [];

  constructor(
    private readonly parts: GuardParts,
    model: SessionModel,
  ) {
    this.session = new SessionState(model);
  }

  foresee(text: string): void {
    readWording(text);
  }

  observe(event: JournalEvent): void {
    this.session.observe(event);
    if (event.type !== 'note') return;
    this.controller.observe(event, this.session);
    const outcome = followUp(event, this.session);
    if (outcome) remember(this.followed, { id: event.id, agentId: event.agentId, outcome }, FOLLOWED_NOTES);
  }

  react(occasion: Occasion): Finding[] {
    const { event } = occasion;
    if (event.type === 'note') this.log(event);
    if (event.late || event.type === 'note' || event.type === 'request') return [];
    const scene = this.scene(occasion);
    const findings = DETECTED.has(event.type) ? DETECTORS.flatMap((detect) => detect(scene) ?? []) : [];
    if (event.type === 'tool' || event.type === 'turn') this.learn(scene);
    if (event.type !== 'before-tool') this.follow(scene, findings);
    return findings;
  }

  choose(findings: Finding[], occasion: Occasion): Note | null {
    const preferences = findings.length > 0 ? this.parts.preferences() : undefined;
    return preferences ? this.controller.choose(findings, this.scene(occasion), preferences) : null;
  }

  assess(record: JournalEventOf<'turn'>): TurnAssessment {
    const turn = this.session.end(record);
    if (!turn) return { failureMode: 'none', failureSignals: [] };
    return assessTurn(turn, record.assistantText, this.session);
  }

  private scene({ event, origin, root }: Occasion): Scene {
    const { session } = this;
    const surroundings = this.parts.surroundings(root, event.tsMs);
    const agent = session.agent(event.agentId);
    return { event, live: origin === 'live', session, agent, ...surroundings };
  }

  private log({ id, tsMs, agentId, note, delivered }: JournalEventOf<'note'>): void {
    const { agentKind, agentSessionId } = this.parts.ref;
    const { deny: _, ...said } = note;
    this.parts.notes.putUnflushed({
      id,
      tsMs,
      agentKind,
      agentSessionId,
      agentId,
      ...said,
      delivered,
      next: 'unknown',
    });
  }

  private learn(scene: Scene): void {
    const { ref, fixes } = this.parts;
    const news = lessons(ref, scene).filter(({ id, failed, fix }) => {
      const known = fixes.get(id);
      return !known || known.failed.at(-1)?.print !== failed.at(-1)?.print || known.fix?.print !== fix?.print;
    });
    if (news.length > 0) fixes.putUnflushed(...news);
  }

  private follow(scene: Scene, findings: Finding[]): void {
    this.followed = this.followed.filter(({ id, agentId, outcome }) => {
      if (agentId !== scene.event.agentId) return true;
      const record = this.parts.notes.get(id);
      const next = record?.next === 'unknown' ? outcome(scene, findings) : undefined;
      if (record && next) this.parts.notes.putUnflushed({ ...record, ...next });
      return record?.next === 'unknown' && !next;
    });
  }
}
