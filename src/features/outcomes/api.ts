import { z } from 'zod';
import type { CoachScore } from '../../protocol/evaluation.ts';
import { method } from '../../protocol/method.ts';
import type { Cause } from '../../protocol/verdict.ts';
import type { Activity } from '../cost/api.ts';
import type { Rate } from '../history/rate.ts';
import { oneSession, type SessionAddress, someSessions } from '../history/selection.ts';

export const resultSchema = z.enum(['success', 'failure', 'partial']);
export type OutcomeResult = z.infer<typeof resultSchema>;

export const phaseSchema = z.enum(['exploring', 'implementing', 'verifying']);
export type Phase = z.infer<typeof phaseSchema>;

export const levelSchema = z.enum(['low', 'medium', 'high']);
export type Level = z.infer<typeof levelSchema>;

export type Intent = 'implement' | 'modify' | 'investigate' | 'question';

/** How a session set out. */
export interface Decision {
  tsMs: number;
  request: string;
  intent: Intent;
  risk: Level;
  riskReasons: string[];
  /** What the request leaves the agent to guess. */
  unsaid: string[];
  tools: string[];
}

const sentences = z.string().max(10_000);
const names = z.array(z.string().max(1024)).max(100);

/** What a person, or an agent on their behalf, may say of an outcome. What they leave out is read from the session. */
export const analysisSchema = z
  .object({
    phase: phaseSchema.describe('How far the work got'),
    memoryUsed: z.boolean().describe('Whether something that Waymark recalled was used'),
    confidence: levelSchema.describe('How sure the agent sounded of its work'),
    rootCause: sentences.describe('Why it went wrong, in a sentence'),
    failurePoint: sentences.describe('The step at which it went wrong, in a few words'),
    relatedFiles: names.describe('The files that mattered'),
    relatedSymbols: names.describe('The functions, types and other names that mattered'),
    feedback: sentences.describe("The user's own comment on the outcome"),
    trigger: sentences.describe("The user's message that led to this record"),
  })
  .partial();
export type Analysis = z.infer<typeof analysisSchema>;

/** How a session ended. */
export interface Outcome extends Analysis {
  tsMs: number;
  result: OutcomeResult;
  /** False when a person recorded it. */
  inferred: boolean;
  /** How a session with an inferred result was seen to end, such as "with passing checks", and the details. */
  seen?: string;
  evidence: string[];
}

export type RecordedOutcome = SessionAddress & Outcome & { request: string };

export type Dimension = 'intent' | 'phase' | 'tool' | 'risk' | 'confidence' | 'agent' | 'memory';

/** Successes among one group's sessions whose outcome a person recorded. */
export interface GroupRate extends Rate {
  label: string;
}

export interface RecurringError {
  type: string;
  message: string;
  /** Runs of a check that showed it. */
  runs: number;
  sessions: number;
}

export interface FrictionFile {
  path: string;
  edits: number;
  /** Edits that were refused, and rounds of edits after which the next check failed. */
  setbacks: number;
  sessions: number;
}

/** A score's mean over the older and the newer half of the sessions. */
export interface CoachTrend {
  score: CoachScore;
  earlier: number | null;
  recent: number;
  turns: number;
  direction: 'better' | 'worse' | 'steady' | 'too few';
  advice: string | null;
}

/** How often the trouble ended, among the notes of a kind whose sequel is known. */
export interface NoteEffect extends Rate {
  cause: Cause;
  /** False for what the guard would have said on imported history, where no agent heard it. */
  delivered: boolean;
  notes: number;
}

/** Much the same correction, made in several sessions. `text` is its latest wording. */
export interface RecurringCorrection {
  text: string;
  sessions: number;
  lastTsMs: number;
}

export interface TimeUse {
  on: Activity | 'corrections' | 'replies';
  ms: number;
}

export interface Insights {
  sessions: number;
  corrections: RecurringCorrection[];
  /** Most first. */
  time: TimeUse[];
  /** Recorded and inferred results together. `verdicts` has the recorded ones, and `endings` what was seen of the rest. */
  byOutcome: Record<OutcomeResult, number>;
  verdicts: Record<OutcomeResult, number>;
  endings: { seen: string; sessions: number }[];
  /** Sessions whose outcome a person recorded, whose outcome was inferred, and that show no sign either way. */
  recorded: number;
  inferred: number;
  unknown: number;
  rates: Record<Dimension, GroupRate[]>;
  failurePoints: { point: string; sessions: number }[];
  errors: RecurringError[];
  frictionFiles: FrictionFile[];
  coach: CoachTrend[];
  notes: NoteEffect[];
}

/** One request and what came of it. */
export interface Chapter {
  tsMs: number;
  request: string;
  toolCalls: number;
  editedPaths: string[];
  checksPassed: number;
  checksFailed: number;
  committed: boolean;
  notes: Cause[];
}

export const outcomeMethods = {
  /** `callerId` is the session that an agent's client says it is in. */
  recordOutcome: method(
    oneSession.extend({ callerId: z.string().max(1024).optional(), result: resultSchema, ...analysisSchema.shape }),
  ).returns<RecordedOutcome>(),
  insights: method(someSessions).returns<Insights>(),
};
