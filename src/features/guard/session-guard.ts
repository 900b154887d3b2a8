import { remember } from '../../base/recent.ts';
import type { Models } from '../../inference/types.ts';
import type { TurnAssessment } from '../../protocol/evaluation.ts';
import type { Origin } from '../../protocol/events.ts';
import type { JournalEvent, JournalEventOf, SessionRef, WordsRead } from '../../protocol/journal.ts';
import type { Emotion, Finding, Note, NoteRecord } from '../../protocol/verdict.ts';
import type { SessionModel } from '../../session/model.ts';
import type { PreparedEvent } from '../../session/prepare.ts';
import { readWording } from '../../text/read-prompt.ts';
import { type FollowUp, followUp } from './aftermath.ts';
import type { FixRecord } from './api.ts';
import { assessTurn } from './assess.ts';
import { Controller, type Preferences } from './controller.ts';
import { DETECTORS } from './detectors/index.ts';
import { RECENT_MS } from './detectors/returning-user.ts';
import { untestedIn } from './detectors/untested.ts';
import { closingOf, isAttempt } from './earlier-turns.ts';
import { lessons } from './fix-memory.ts';
import { type ReadPassages, readPrompt, readReply } from './read-words.ts';
import type { Scene, Surroundings } from './scene.ts';
import { SessionState } from './state/session.ts';
import { misuses } from './traps.ts';

export interface Records<T> {
  get(id: string): T | undefined;
  putUnflushed(...records: T[]): void;
}

/** What a guard needs of its workspace. */
export interface GuardParts {
  ref: SessionRef;
  notes: Records<NoteRecord>;
  fixes: Records<FixRecord>;
  models: Pick<Models, 'readPassages'>;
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

  /** The reader is asked only where its answer could lead to a note. */
  read(
    event: PreparedEvent & { pushback?: boolean; emotion?: Emotion },
    origin: Origin,
  ): Promise<WordsRead> | undefined {
    if (event.agentId !== undefined) return undefined;
    const { session, parts } = this;
    const read: ReadPassages = (passages) =>
      parts.models.readPassages(passages, origin === 'history' ? 'awaited' : 'interactive');
    if (event.type === 'prompt') return readPrompt(event.text, this.mayObject(event), read);
    if (event.type !== 'stop' && event.type !== 'turn') return undefined;
    const isRead = event.type === 'turn' && session.turn.claims !== undefined && session.turn.prompted;
    if (isRead || (session.checks.failing.length === 0 && untestedIn(session).length === 0)) return undefined;
    const reply = event.type === 'stop' ? event.assistantText : closingOf(event.assistantText);
    return readReply(reply, session, origin === 'live', read);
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
    if (event.type === 'tool' || event.type === 'turn') this.learn(scene, occasion.root);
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
    return assessTurn(turn, this.session);
  }

  /** A live prompt has been read once already, unless the encoder is loading. Any other needs earlier work to object to. */
  private mayObject({
    text,
    tsMs,
    pushback,
    emotion,
  }: {
    text: string;
    tsMs: number;
    pushback?: boolean;
    emotion?: Emotion;
  }): boolean {
    if (emotion) return pushback === true || emotion.label === 'anger' || emotion.label === 'frustration';
    if (this.session.turns.some((turn) => isAttempt(turn, this.session))) return true;
    return (
      Boolean(readWording(text)?.paths.length) &&
      this.parts.surroundings('', tsMs).workSince(tsMs - RECENT_MS).length > 0
    );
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

  private learn(scene: Scene, root: string): void {
    const { ref, fixes } = this.parts;
    const { window } = scene.agent;
    const corrected = window.at(-1)?.seq === scene.event.seq ? misuses(ref, window, root) : [];
    const news = [...lessons(ref, scene), ...corrected].filter(({ id, failed, fix }) => {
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
