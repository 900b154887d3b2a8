import { oneLine } from '../../base/text.ts';
import type { Extract } from '../../protocol/capsule.ts';
import type { RecordedTurn } from '../../protocol/journal.ts';

/** `previousReply` is what the agent said last in the session, which a bare "yes" answers. */
export function extractLocally(turn: RecordedTurn, _previousReply?: string): Extract {
  return {
    category: 'other',
    intent: oneLine(turn.userText, 200),
    decision: oneLine(turn.assistantText, 200),
    rationale: '',
    rejected: [],
    nextSteps: [],
    questions: [],
    symbols: turn.touchedPaths,
    userSymbols: [],
    failureMode: turn.failureMode,
    failureSignals: turn.failureSignals,
    extractionMode: 'none',
  };
}
