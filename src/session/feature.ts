import type { Logger } from 'pino';
import type { Background, Stage } from '../base/background.ts';
import type { Home } from '../base/home.ts';
import type { Llm, Models, Reading } from '../inference/types.ts';
import type { TurnAssessment } from '../protocol/evaluation.ts';
import type { Origin } from '../protocol/events.ts';
import type { JournalEvent, JournalEventOf, SessionRef, WordsRead } from '../protocol/journal.ts';
import type { Handlers, Method } from '../protocol/method.ts';
import type { Settings } from '../protocol/settings.ts';
import type { Finding, Note } from '../protocol/verdict.ts';
import type { CapsuleEntry } from '../store/capsule-log.ts';
import type { Log, Stretch } from '../store/define-log.ts';
import type { Workspace } from '../store/workspace.ts';
import type { Workspaces } from '../store/workspaces.ts';
import type { Gate } from './gate/gate.ts';
import type { SessionModel } from './model.ts';
import type { PreparedEvent } from './prepare.ts';

/** What every feature may use. */
export interface Services {
  home: Home;
  log: Logger;
  /** Always current: the file is read again when it changes. */
  settings(): Settings;
  /** Says what is excluded or paused. */
  gate: Gate;
  workspaces: Workspaces;
  models: Models;
  llm: Llm;
  background: Background;
}

/** What a method may ask of the daemon itself. */
export interface Controls {
  drain(upTo: Stage, timeoutMs?: number): Promise<number>;
  problems(): string[];
  stop(): void;
}

/** A new event, with what is known about it only as it happens. */
export interface EventContext {
  event: JournalEvent;
  origin: Origin;
  /** The agent's working folder, and the root of its checkout. On history they may be gone. */
  directory: string;
  root: string;
  /** For a live prompt, when the models are ready. */
  reading?: Reading;
}

/** Follows one session, its sub-agents included. */
export interface Watcher {
  /** Told of a live prompt's text while the encoder reads it, when work on the text costs the user no time. */
  foresee?(text: string): void;
  /** Updates state in memory. Sees every event in order: the journal's when the session is loaded, then new ones. */
  observe?(event: JournalEvent): void;
  /** Sees each new event once, after `observe` (which `before-tool` skips). May write logs and propose notes. */
  react?(context: EventContext): Finding[] | Promise<Finding[]>;
}

/** The one watcher that also decides what is said and judges each turn. */
export interface Judge extends Watcher {
  /** Reads a new prompt or reply before it is journaled, so that a replay needs no model. */
  read(event: PreparedEvent, origin: Origin): Promise<WordsRead> | undefined;
  choose(findings: Finding[], context: EventContext): Note | null;
  /** Called for each version of a turn, once the model has seen it and before it is journaled. */
  assess(turn: JournalEventOf<'turn'>): TurnAssessment;
}

/** What is being forgotten. */
export interface Erasure {
  capsules: Pick<CapsuleEntry, 'id' | 'source' | 'foreign'>[];
  /** A turn from its prompt up to the next, or a whole session. */
  spans: Stretch[];
  /** The capsules that stay, but took words from those that go. */
  revisedIds?: string[];
  /** The whole workspace is being forgotten. */
  everything?: boolean;
}

/** A capability of the daemon. `wiring.ts` lists them. */
export interface Feature<Table extends Record<string, Method> = Record<never, Method>> {
  methods: Handlers<Table>;
  /** Called once the daemon is serving. */
  start?(): void;
  /** Awaited at the start of every drain, that of shutdown included. */
  flush?(): void | Promise<void>;
  watch?(workspace: Workspace, session: SessionRef, model: SessionModel): Watcher;
  /** The logs that it keeps in each workspace. */
  logs?: Log[];
  /** The other capsules that took words from those about to be erased. */
  madeFrom?(workspace: Workspace, erasure: Erasure): string[];
  /** Called once the capsules and the logs are clean, for its other files. Repeated after a crash, so idempotent. */
  erase?(workspace: Workspace, erasure: Erasure): void | Promise<void>;
  /** What is wrong, each with its remedy, for `status` and `doctor`. */
  problems?(): string[];
  /** Stops the feature's timers. */
  close?(): void | Promise<void>;
}
