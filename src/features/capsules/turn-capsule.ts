import { oneLine } from '../../base/text.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import { turnCapsuleId } from '../../protocol/capsule.ts';
import type { JournalEventOf, SessionRef } from '../../protocol/journal.ts';
import { keptFromLlm } from './extract/llm-extract.ts';
import { extractLocally } from './extract/local.ts';

const PREVIOUS_DECISION_LIMIT = 200;

/** A journaled turn whose capsule is yet to be written. */
export interface PendingTurn {
  session: SessionRef;
  turn: JournalEventOf<'turn'>;
}

export interface Neighbours {
  /** The capsule of an earlier version of this turn. */
  revised?: Capsule;
  previousInSession?: Capsule;
  previousDecision?: Capsule;
}

export function turnCapsule({ session, turn }: PendingTurn, neighbours: Neighbours): Capsule {
  const { revised, previousInSession, previousDecision } = neighbours;
  return {
    id: turnCapsuleId(session, turn.turnKey),
    tsMs: turn.tsMs,
    endTsMs: turn.endTsMs,
    source: 'turn',
    agentKind: session.agentKind,
    agentSessionId: session.agentSessionId,
    turnKey: turn.turnKey,
    journalSeq: turn.seq,
    ...extractLocally(turn, previousInSession?.assistantText),
    ...keptFromLlm(turn, revised),
    userText: turn.userText,
    assistantText: turn.assistantText,
    touchedPaths: turn.touchedPaths,
    toolOutcomes: turn.toolOutcomes,
    failingSeqs: turn.failingSeqs,
    evidence: turn.evidence,
    usage: turn.usage,
    evaluation: turn.evaluation,
    interrupted: turn.interrupted,
    rewound: turn.rewound,
    groundingNote: turn.groundingNote,
    sourcePointer: turn.sourcePointer,
    branch: turn.branch,
    headSha: turn.headSha,
    commitSha: turn.commitSha,
    commits: revised?.commits,
    previousDecision: previousDecision && oneLine(previousDecision.decision, PREVIOUS_DECISION_LIMIT),
    previousDecisionId: previousDecision?.id,
  };
}
