import { z } from 'zod';
import type { SessionRef } from './journal.ts';

export const causeSchema = z.enum([
  'loop',
  'retry_spiral',
  'known_fix',
  'false_progress',
  'drift',
  'spec',
  'frustration',
  'decision_conflict',
  'rediscovery',
  'unbounded_horizon',
  'cost',
  'brief',
  'file_history',
  'handoff',
]);
export type Cause = z.infer<typeof causeSchema>;

export interface Verdict {
  note: string | null;
  causes: Cause[];
  deny?: boolean;
}

export type EmotionLabel = 'joy' | 'anger' | 'frustration' | 'sad' | 'disapproval' | 'doubt' | 'confused' | 'neutral';

export interface Emotion {
  label: EmotionLabel;
  /** From -1 to 1. */
  valence: number;
  intensity: number;
  confidence: number;
}

/** Both are null while the models load. */
export interface PromptVerdict extends Verdict {
  emotion: Emotion | null;
  pushback: boolean | null;
}

/** Something worth saying. The controller makes at most one note from an event's findings. */
export interface Finding {
  cause: Cause;
  /** Names the episode: a session hears each key once, and a thumbs down quiets it. Holds no user text. */
  key: string;
  /** The facts, without the note's mark. */
  text: string;
  evidence: string[];
  /** The capsules whose text it quotes, so that forgetting them erases the note. */
  capsuleIds?: string[];
  /** Likewise the rules and fixes. */
  recordIds?: string[];
  /** Likewise the earliest event of its own session. */
  sinceTsMs?: number;
  deny?: boolean;
}

export interface Note {
  text: string;
  causes: Cause[];
  keys: string[];
  evidence: string[];
  capsuleIds: string[];
  /** Absent from a note that was stored without its sources. */
  recordIds?: string[];
  sinceTsMs?: number;
  deny?: boolean;
}

/**
 * What followed a note. `ended`: the trouble stopped, as when the check passed. `continued`: it went on.
 * `unknown`: nothing has shown either way, or the note named no trouble, as a brief does.
 */
export type Aftermath = 'ended' | 'continued' | 'unknown';

/** A line of a workspace's metrics.jsonl. */
export interface NoteRecord extends SessionRef, Omit<Note, 'deny'> {
  id: string;
  tsMs: number;
  agentId?: string;
  /** False for what the guard would have said on imported history. */
  delivered: boolean;
  next: Aftermath;
  /** What showed it, such as "`npm test` passed". */
  nextDetail?: string;
  thumbsDown?: boolean;
}
