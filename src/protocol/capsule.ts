import { hash } from '../base/hash.ts';
import type { FailureMode, TurnEvaluation } from './evaluation.ts';
import type { SessionRef, ToolOutcome } from './journal.ts';
import type { Evidence } from './tool-call.ts';
import type { Usage } from './usage.ts';
import type { Emotion } from './verdict.ts';

export type CapsuleSource = 'turn' | 'git' | 'note' | 'doc' | 'checkpoint';
export type ExtractionMode = 'none' | 'hybrid' | 'full';

/** What extraction makes of a turn. A text with nothing to say is empty. */
export interface Extract {
  category: string;
  intent: string;
  /** What was chosen or, with no choice, what was done or found. */
  decision: string;
  /** Who made the choice. Absent when `decision` only reports work. */
  decidedBy?: 'user' | 'agent';
  rationale: string;
  rejected: string[];
  nextSteps: string[];
  questions: string[];
  symbols: string[];
  userSymbols: string[];
  failureMode: FailureMode;
  failureSignals: string[];
  extractionMode: ExtractionMode;
  /** Why the LLM's extract is missing where the mode called for one. */
  extractionError?: string;
}

export interface Capsule extends Extract {
  id: string;
  tsMs: number;
  /** For a turn, when its last call ended. */
  endTsMs?: number;
  source: CapsuleSource;
  /** Redacted and clipped. Sources other than turns keep their text in `assistantText`. */
  userText: string;
  assistantText: string;
  touchedPaths: string[];
  agentKind?: string;
  agentSessionId?: string;
  turnKey?: string;
  /** The journal event it was made from. */
  journalSeq?: number;
  toolOutcomes?: ToolOutcome[];
  failingSeqs?: number[];
  /** The answers, refusals, plans, and texts written for the future in the turn. */
  evidence?: Evidence[];
  usage?: Usage;
  evaluation?: TurnEvaluation;
  userEmotion?: Emotion;
  assistantEmotion?: Emotion;
  pushback?: boolean;
  interrupted?: boolean;
  /** The user went back to before this turn, so nothing that it says is in force. */
  rewound?: boolean;
  groundingNote?: string;
  sourcePointer?: string;
  branch?: string;
  headSha?: string;
  commitSha?: string;
  /** The workspace's decision before this one, and the capsule that holds it. */
  previousDecision?: string;
  previousDecisionId?: string;
  /** The capsule with a later decision on the same matter. */
  supersededBy?: string;
  /** The commits that followed a turn and changed its files. */
  commits?: { sha: string; subject: string }[];
  /** Set when it came from a shared store. */
  origin?: { author: string; member: string };
}

/** A capsule as methods return it. */
export interface CapsuleView extends Capsule {
  workspaceId: string;
  workspaceName: string;
  /** From `show`: the next turns of its session, which may have changed what it says. */
  following?: Pick<Capsule, 'id' | 'tsMs' | 'intent' | 'decision'>[];
}

/** Never from extracted text or the workspace, so that re-extraction, merging and a second import keep it. */
export function turnCapsuleId({ agentKind, agentSessionId }: SessionRef, turnKey: string): string {
  return hash('turn', agentKind, agentSessionId, turnKey);
}
