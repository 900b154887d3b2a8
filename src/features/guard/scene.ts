import type { JournalEvent } from '../../protocol/journal.ts';
import type { Finding } from '../../protocol/verdict.ts';
import type { FixRecord } from './api.ts';
import type { Agent, SessionState } from './state/session.ts';

/** The project's files, relative to its root. On history the folder may be gone, and then there are none. */
export interface ProjectFiles {
  exists(path: string): boolean;
  holds(path: string, text: string): boolean;
  list(): string[];
}

export interface PastFix extends FixRecord {
  /** The name of its workspace, if that is another one. */
  project?: string;
}

/** A turn of another session. */
export interface PastWork {
  capsuleId: string;
  files: string[];
  reply: string;
}

/** What the guard may ask of the world outside its session. */
export interface Surroundings {
  files: ProjectFiles;
  /** What other sessions did about an error, oldest first. */
  pastFixes(signature: string): PastFix[];
  /** The latest turns that other sessions took since a time, oldest first. */
  workSince(tsMs: number): PastWork[];
  /** The capsules that hold what these fixes quote. */
  capsulesOfFixes(fixes: PastFix[]): string[];
  capsuleOfTurn(turnKey: string): string;
}

/** An event, with the state as it stands after it. */
export interface Scene extends Surroundings {
  event: JournalEvent;
  /** Whether an agent is waiting to hear the answer. */
  live: boolean;
  session: SessionState;
  /** The agent whose event it is. */
  agent: Agent;
}

export type Detector = (scene: Scene) => Finding | undefined;
